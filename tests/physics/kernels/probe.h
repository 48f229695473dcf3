// Runs the smooth dynamics, and copies out the arena so that a test can read what they left.
#ifndef TRINE_TESTS_PHYSICS_KERNELS_PROBE_H
#define TRINE_TESTS_PHYSICS_KERNELS_PROBE_H

#include "physics/dynamics/actuators.h"
#include "physics/dynamics/forces.h"
#include "physics/dynamics/inertia.h"
#include "physics/dynamics/kinematics.h"
#include "physics/dynamics/velocity.h"
#include "physics/step/state.h"

FN void run() {
    FOR_EACH(i, 0, args.arena.size) ARENA(i) = 0.0f;
    end_phase();
    load_state();
    forward_position(true);
    forward_velocity();
    forward_actuation(0);
    forward_smooth_forces(0, false);
    factor_inertia(false);
    FOR_EACH(i, 0, args.arena.size) args.spread.arenas.at[world() * args.arena.size + i] = ARENA(i);
}

#endif
