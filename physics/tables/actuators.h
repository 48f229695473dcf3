// Actuators. Each has a transmission, which is a coordinate, and a law for its force.
#ifndef TRINE_PHYSICS_TABLES_ACTUATORS_H
#define TRINE_PHYSICS_TABLES_ACTUATORS_H

#include "physics/tables/coordinates.h"

BEGIN_KERNEL_TYPES

CONST int ACTUATOR_PARAMETERS = 10;  // in a row of actuator_gainprm, actuator_biasprm or actuator_dynprm

CONST int DYNAMICS_NONE = 0, DYNAMICS_INTEGRATOR = 1, DYNAMICS_FILTER = 2, DYNAMICS_EXACT_FILTER = 3,
          DYNAMICS_MUSCLE = 4;

// force = dot(gain, s) * input + dot(bias, s), with s = (1, length, velocity). The input is ctrl or the activation.
struct ALIGNED Actuator {
    vec3 gain;
    float gear;
    vec3 bias;
    int coordinate;  // its transmission; or NONE, for adhesion
    int control;     // its first index in ctrl
    int controller;  // in `controllers`, which then gives the force; or NONE
    float min_force, max_force;
    int gain_muscle, bias_muscle;  // in `muscles`, in place of the affine gain or bias; or NONE
    int dynamics, activation;      // its dyntype, and its index in act or NONE
    vec3 times;  // dynprm: a filter's time constant; or a muscle's two, and the width that blends them
    int actearly;
    float min_activation, max_activation;
    int adhesive_body;  // or NONE
    int enabled;
    float period;  // of the length, for a position servo on a rotation, which takes the short way round; else zero
    int has_affine_gain, has_affine_bias, limits_force;
};

// Lengths and velocities are in units of the optimal length, and forces in units of the peak force.
struct Muscle {
    float length_offset, length_scale;  // from the actuator's length
    float speed_scale, peak_force;
    float min_length, max_length, fpmax, fvmax;
    vec2 travel;  // actuator_lengthrange
};

// A muscle's row of gainprm or biasprm.
struct MuscleParameters {
    float shortest, longest, force, scale, min_length, max_length, max_speed, fpmax, fvmax;
};

HOST_FN float at_least_tiny(float x) { return x > 1e-15f ? x : 1e-15f; }

// A negative force stands for `scale` over actuator_acc0.
HOST_FN Muscle make_muscle(MuscleParameters p, vec2 travel, float acc0) {
    float optimal_length = at_least_tiny((travel.y - travel.x) / at_least_tiny(p.longest - p.shortest));
    Muscle muscle = {p.shortest - travel.x / optimal_length,
                     1.0f / optimal_length,
                     1.0f / at_least_tiny(optimal_length * p.max_speed),
                     p.force >= 0.0f ? p.force : p.scale / at_least_tiny(acc0),
                     p.min_length,
                     p.max_length,
                     p.fpmax,
                     p.fvmax,
                     travel};
    return muscle;
}

// A PID controller or a DC motor (dynamics/controllers.h). Each input and each state is an index in ctrl or act, or
// NONE if the actuator lacks it.
struct Controller {
    int actuator, is_motor;
    int position, velocity, feedforward, voltage;           // inputs
    int setpoint, integral, temperature, bristle, current;  // states
    int first_state, state_count;
    float max_slew, max_integral;  // zero for no limit, as is the next
    float max_current_rate, electrical_time;
    float thermal_resistance, heat_capacity, ambient_temperature;
    float bristle_stiffness, bristle_damping;
};

DECLARE_PTR(Actuator, 16)
DECLARE_PTR(Muscle, 4)
DECLARE_PTR(Controller, 4)

END_KERNEL_TYPES

#endif
