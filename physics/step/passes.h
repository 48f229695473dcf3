// The passes of a step. A pass is one evaluation of the dynamics. In the mode `mujoco` a step is one semi-implicit
// pass, or RK4's four. Each has constraints, and damping comes after them (newton/implicit_damping.h).
//
// The rest is about the other modes, in which a step takes one, two or four passes:
//
//     Scheme            Passes                           When
//     SEMI_IMPLICIT     semi-implicit                    normally
//     SENSORS_FIRST     explicit, then semi-implicit     no constraint is active, and a sensor reads accelerations
//     RUNGE_KUTTA       four explicit: RK4's stages      no constraint is active, and the integrator is RK4
//
// A semi-implicit pass has constraints and implicit damping, so its qacc is the mean over the step. An explicit pass
// has neither, so its qacc is the continuous-time one, which MuJoCo's sensors read. The first pass chooses the scheme,
// as soon as collision has shown whether any constraint is active.
//
// A semi-implicit pass adds h times the damping to the inertia, for the timestep h: joint damping if the model
// integrates it implicitly, and under implicitfast and implicit also that of tendons, actuators and the fluid. The
// implicit integrator then corrects qacc for the bias force's derivative (dynamics/implicit.h).
#ifndef TRINE_PHYSICS_STEP_PASSES_H
#define TRINE_PHYSICS_STEP_PASSES_H

#include "physics/constraint/coordinate_rows.h"
#include "physics/dynamics/integrate.h"
#include "physics/step/arena.h"

CONST int SEMI_IMPLICIT = 0, SENSORS_FIRST = 1, RUNGE_KUTTA = 2;

struct Pass {
    int step;      // the number of steps taken before this one
    int index;     // within the step
    int scheme;    // of the step
    int contacts;  // the number that the latest collision stage found
};

FN Pass first_pass(int step) {
    Pass pass = {step, 0, SEMI_IMPLICIT, 0};
    return pass;
}

// The launch's remaining steps, including this one. Zero for the final state, which gets one pass for its outputs.
FN int steps_left(Pass pass) { return args.first_step + args.steps - pass.step; }

FN bool writes_outputs(Pass pass) { return pass.index == 0 && steps_left(pass) <= args.outputs.last_steps; }
FN bool needs_dynamics(Pass pass) { return steps_left(pass) > 0 || args.outputs.needs_dynamics != 0; }

FN int choose_scheme(Pass pass) {
    bool runge_kutta = unless_basic(MODEL.integrator_stages > 1);
    if (MUJOCO_MODE) return runge_kutta ? RUNGE_KUTTA : SEMI_IMPLICIT;
    bool senses_accelerations = writes_outputs(pass) && unless_basic(args.outputs.needs_accelerations) != 0;
    if (!(runge_kutta || senses_accelerations) || has_constraints(pass.contacts)) return SEMI_IMPLICIT;
    return runge_kutta ? RUNGE_KUTTA : SENSORS_FIRST;
}

FN bool is_runge_kutta(Pass pass) { return unless_basic(pass.scheme == RUNGE_KUTTA); }
FN bool is_sensor_pass(Pass pass) { return unless_basic(pass.scheme == SENSORS_FIRST && pass.index == 0); }

// The mode `mujoco` solves its constraints in an explicit pass too.
FN bool is_explicit_pass(Pass pass) { return is_runge_kutta(pass) || is_sensor_pass(pass); }
FN bool integrates(Pass pass) { return steps_left(pass) > 0 && !is_sensor_pass(pass); }

// If the number of passes had a constant bound, nvcc would ignore NO_UNROLL, and copy the whole step for each pass.
FN bool is_last_pass(Pass pass) {
    if (steps_left(pass) == 0) return true;
    return is_runge_kutta(pass) ? pass.index + 1 == MODEL.integrator_stages : !is_sensor_pass(pass);
}

#endif
