// Makes the rows of the mode `mujoco` from given contacts, whose number in each world is in args.spread.tallies.
#ifndef TRINE_TESTS_PHYSICS_KERNELS_ROWS_PROBE_H
#define TRINE_TESTS_PHYSICS_KERNELS_ROWS_PROBE_H

#include "physics/dynamics/kinematics.h"
#include "physics/dynamics/velocity.h"
#include "physics/newton/newton.h"
#include "physics/step/state.h"

FN void run() {
    load_state();
    forward_position(true);
    forward_velocity();
    make_soft_constraints(TALLY(0));
}

#endif
