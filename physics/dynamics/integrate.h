// The integrators: semi-implicit Euler, which moves qpos with the new qvel, and the classical Runge-Kutta method (RK4).
#ifndef TRINE_PHYSICS_DYNAMICS_INTEGRATE_H
#define TRINE_PHYSICS_DYNAMICS_INTEGRATE_H

#include "physics/dynamics/actuators.h"
#include "physics/step/arena.h"

CONST float LARGEST_SPEED = 1e10f;  // m/s or rad/s

FN bool is_finite_speed(float speed) { return is_smaller(speed, LARGEST_SPEED); }

// What the mode `mujoco` keeps from step to step: MuJoCo's qacc_warmstart, and the part of a scalar position that
// qpos is too coarse to hold.
#define QACC_WARMSTART(k) ARENA(args.arena.solver_state + 2 * (k))
#define QPOS_REMAINDER(k) ARENA(args.arena.solver_state + 2 * (k) + 1)

// The rounded sum a + b and its rounding error, for |a| >= |b| (Dekker 1971). The qualifier stops the CPU's and
// Vulkan's compilers from simplifying the error to zero.
#if defined(__CUDACC__)
#define AS_WRITTEN
#elif defined(__cplusplus)
#define AS_WRITTEN volatile
#else
#define AS_WRITTEN precise
#endif

FN vec2 fast_two_sum(float a, float b) {
    AS_WRITTEN float addend = b;
    AS_WRITTEN float sum = a + addend;
    AS_WRITTEN float added = sum - a;
    AS_WRITTEN float error = addend - added;
    return vec2(sum, error);
}

// Adds to a scalar position. Compensated summation (Kahan 1965) keeps slow motion far from zero. The remainder is
// bounded by the position's precision, since the user may have written qpos since it was stored.
FN void advance_position(int i, int dof, float travel, bool ends_step) {
    const float half_ulp = 6e-8f;
    if (!MUJOCO_MODE) {
        QPOS(i) += travel;
        return;
    }
    float bound = half_ulp * abs(QPOS(i));
    vec2 sum = fast_two_sum(QPOS(i), travel + clamp(QPOS_REMAINDER(dof), -bound, bound));
    QPOS(i) = sum.x;
    if (ends_step) QPOS_REMAINDER(dof) = sum.y;
}

FN void advance_joint(Joint joint, int velocities, bool ends_step) {
    float h = MODEL.timestep;
    if (joint.kind > JOINT_BALL) {
        advance_position(joint.qpos, joint.dof, h * ARENA(velocities + joint.dof), ends_step);
        return;
    }
    int qpos = args.arena.qpos + joint.qpos;
    int qvel = velocities + joint.dof;
    if (joint.kind == JOINT_FREE) {
        UNROLL for (int i = 0; i < 3; ++i)
            advance_position(joint.qpos + i, joint.dof + i, h * ARENA(qvel + i), ends_step);
        qpos += 3;
        qvel += 3;
    }
    vec3 angular_velocity = load3(qvel);
    vec4 rotation = rotation_about(direction_or(angular_velocity, vec3(0.0f)), h * length(angular_velocity));
    vec4 quat = unit_quaternion(multiply(load_quaternion(qpos), rotation));
    ARENA(qpos) = quat.w;
    store3(qpos + 1, vec3(quat));
}

FN void advance_controller(int c, bool ends_step) {
    int first = MODEL.controllers.at[c].first_state;
    if (ACTUATOR(MODEL.controllers.at[c].actuator).enabled == 0) return;
    FOR_RANGE(i, first, first + MODEL.controllers.at[c].state_count)
        ACT(i) = ends_step ? next_state(c, i) : ACT(i) + MODEL.timestep * ACT_DOT(i);
}

// Advances qvel and act by a timestep at their rates, and qpos at the velocities in the arena at `velocities`. Returns
// false, and changes nothing, if the new qvel would exceed LARGEST_SPEED, or a control is not finite.
FN bool advance_state(int velocities, bool ends_step) {
    bool diverges = false;
    FOR_EACH(k, 0, MODEL.nv) diverges = diverges || !is_finite_speed(QVEL(k) + MODEL.timestep * QACC(k));
    FOR_EACH(a, 0, MODEL.nu) diverges = diverges || !is_smaller(CTRL(a), UNBOUNDED);  // ctrlrange's clamp hides a NaN
    if (end_phase_any(diverges)) return false;

    FOR_EACH(k, 0, MODEL.nv) QVEL(k) += MODEL.timestep * QACC(k);
    FOR_EACH(a, 0, unless_basic(MODEL.na) > 0 ? MODEL.actuator_count : 0) {
        Actuator actuator = ACTUATOR(a);
        int i = actuator.activation;
        if (i != NONE) ACT(i) = ends_step ? next_activation(actuator) : ACT(i) + MODEL.timestep * ACT_DOT(i);
    }
    FOR_EACH(c, 0, unless_basic(MODEL.controller_count)) advance_controller(c, ends_step);
    end_phase();
    FOR_EACH(j, 0, MODEL.joint_count) advance_joint(JOINT(j), velocities, ends_step);
    end_phase();
    return true;
}

CONST int LAST_RK4_STAGE = 3;

// Adds a stage's rate to the weighted mean in the arena at `mean`. Returns the rate that, over a whole timestep, leads
// from the step's start to the next stage; or, after the last stage, to the step's end.
FN float accumulate_stage(int stage, int mean, float rate) {
    float weight = stage == 0 || stage == LAST_RK4_STAGE ? 1.0f / 6.0f : 1.0f / 3.0f;
    float sum = (stage == 0 ? 0.0f : ARENA(mean)) + weight * rate;
    ARENA(mean) = sum;
    return stage == LAST_RK4_STAGE ? sum : (stage < 2 ? 0.5f : 1.0f) * rate;
}

// The first stage saves the state, and every later one restores it.
FN void return_to_start(int stage, int state, int start) {
    if (stage == 0) ARENA(start) = ARENA(state);
    ARENA(state) = ARENA(start);
}

// Accumulates the derivatives of one of RK4's four stages, and restores the state of the step's start. Sets stage_qvel,
// qacc and act_dot to the rates with which advance_state reaches the next stage.
FN void runge_kutta_stage(int stage) {
    FOR_EACH(i, 0, MODEL.nq) return_to_start(stage, args.arena.qpos + i, args.arena.start_qpos + i);
    FOR_EACH(k, 0, MODEL.nv) {
        ARENA(args.arena.stage_qvel + k) = accumulate_stage(stage, args.arena.mean_qvel + k, QVEL(k));
        QACC(k) = accumulate_stage(stage, args.arena.mean_qacc + k, QACC(k));
        return_to_start(stage, args.arena.qvel + k, args.arena.start_qvel + k);
    }
    FOR_EACH(i, 0, unless_basic(MODEL.na)) {
        ACT_DOT(i) = accumulate_stage(stage, args.arena.mean_act_dot + i, ACT_DOT(i));
        return_to_start(stage, args.arena.act + i, args.arena.start_act + i);
    }
    end_phase();
}

#endif
