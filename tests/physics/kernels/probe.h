// Runs the smooth dynamics, and copies out the arena so that a test can read what they left.
#ifndef TRINE_TESTS_PHYSICS_KERNELS_PROBE_H
#define TRINE_TESTS_PHYSICS_KERNELS_PROBE_H

#include "physics/step/arguments.h"

#ifdef KERNEL_BODY
LARGE_ARGUMENTS(StepArgs)

#include "physics/step/stages.h"

FN void run() {
    FOR_EACH(i, 0, args.arena.size) ARENA(i) = 0.0f;
    end_stage();
    load_state();
    kinematics();
    measure_levers();
    apply_smooth_forces(0, false);
    factor_inertia(false);
    FOR_EACH(i, 0, args.arena.size) args.spread.arenas.at[world() * args.arena.size + i] = ARENA(i);
}
#endif
#endif
