// Semi-implicit Euler, which moves the position with the new velocity, and the classical Runge-Kutta method.
#ifndef TRINE_PHYSICS_DYNAMICS_INTEGRATE_H
#define TRINE_PHYSICS_DYNAMICS_INTEGRATE_H

CONST float LARGEST_SPEED = 1e10f;

// Compares bits, which no compiler may assume to be those of a number.
FN bool is_smaller(float x, float bound) { return (floatBitsToInt(x) & 0x7fffffff) < floatBitsToInt(bound); }
FN bool is_sane(float speed) { return is_smaller(speed, LARGEST_SPEED); }

FN void advance_joint(Joint joint, int speeds) {
    float h = MODEL.timestep;
    if (joint.kind > JOINT_BALL) {
        QPOS(joint.qpos) += h * ARENA(speeds + joint.dof);
        return;
    }
    int qpos = args.arena.qpos + joint.qpos;
    int qvel = speeds + joint.dof;
    if (joint.kind == JOINT_FREE) {
        store3(qpos, load3(qpos) + h * load3(qvel));
        qpos += 3;
        qvel += 3;
    }
    vec3 spin = load3(qvel);
    vec4 turn = rotation_about(direction_or(spin, vec3(0.0f)), h * length(spin));
    vec4 quat = unit_quaternion(multiply(load_quaternion(qpos), turn));
    ARENA(qpos) = quat.w;
    store3(qpos + 1, vec3(quat));
}

// Moves the position with the velocity at `speeds`. Returns false, and changes nothing, if the new
// velocity would not be finite, or a control is not.
FN bool integrate(int speeds, bool ends_step) {
    bool diverges = false;
    FOR_EACH(k, 0, MODEL.nv) diverges = diverges || !is_sane(QVEL(k) + MODEL.timestep * ACCELERATION(k));
    FOR_EACH(a, 0, MODEL.nu) diverges = diverges || !is_smaller(CTRL(a), UNBOUNDED);  // clamping hid a NaN
    if (end_with_vote(diverges)) return false;

    FOR_EACH(k, 0, MODEL.nv) QVEL(k) += MODEL.timestep * ACCELERATION(k);
    FOR_EACH(a, 0, extra(MODEL.na) > 0 ? MODEL.nu : 0) {
        Actuator actuator = ACTUATOR(a);
        int i = actuator.activation;
        if (i != NONE) ACT(i) = ends_step ? next_activation(actuator) : ACT(i) + MODEL.timestep * ACTIVATION_RATE(i);
    }
    end_stage();
    FOR_EACH(j, 0, MODEL.joint_count) advance_joint(MODEL.joints.at[j], speeds);
    end_stage();
    return true;
}

CONST int LAST_SLOPE = 3;

// Adds one of the four slopes to their weighted mean. Returns the slope that leads from the start to the next point.
FN float blend_slope(int slope, int mean, float rate) {
    float weight = slope == 0 || slope == LAST_SLOPE ? 1.0f / 6.0f : 1.0f / 3.0f;
    float sum = (slope == 0 ? 0.0f : ARENA(mean)) + weight * rate;
    ARENA(mean) = sum;
    return slope == LAST_SLOPE ? sum : (slope < 2 ? 0.5f : 1.0f) * rate;
}

FN void return_to_start(int slope, int state, int start) {
    if (slope == 0) ARENA(start) = ARENA(state);
    ARENA(state) = ARENA(start);
}

// Goes back to the step's start, with rates from which `integrate` reaches the next point.
FN void take_runge_kutta_slope(int slope) {
    FOR_EACH(i, 0, MODEL.nq) return_to_start(slope, args.arena.qpos + i, args.arena.start_qpos + i);
    FOR_EACH(k, 0, MODEL.nv) {
        ARENA(args.arena.travel + k) = blend_slope(slope, args.arena.mean_qvel + k, QVEL(k));
        ACCELERATION(k) = blend_slope(slope, args.arena.mean_qacc + k, ACCELERATION(k));
        return_to_start(slope, args.arena.qvel + k, args.arena.start_qvel + k);
    }
    FOR_EACH(i, 0, extra(MODEL.na)) {
        ACTIVATION_RATE(i) = blend_slope(slope, args.arena.mean_rates + i, ACTIVATION_RATE(i));
        return_to_start(slope, args.arena.act + i, args.arena.start_act + i);
    }
    end_stage();
}

#endif
