// The smooth force on each dof: actuators, springs, dampers and applied forces, less the bias force.
#ifndef TRINE_PHYSICS_DYNAMICS_FORCES_H
#define TRINE_PHYSICS_DYNAMICS_FORCES_H

// How far one dof of a joint is from where its spring is slack.
FN float spring_stretch(Joint joint, int component) {
    int at = joint.qpos;
    if (joint.kind > JOINT_BALL || (joint.kind == JOINT_FREE && component < 3)) {
        return QPOS(at + component) - MODEL.qpos_spring.at[at + component];
    }
    if (joint.kind == JOINT_FREE) at += 3;
    vec4 slack = vec4(MODEL.qpos_spring.at[at + 1], MODEL.qpos_spring.at[at + 2], MODEL.qpos_spring.at[at + 3],
                      MODEL.qpos_spring.at[at]);
    return rotation_vector(multiply(conjugate(slack), load_quaternion(args.arena.qpos + at)))[component % 3];
}

CONST float FAST_SPIN = 0.1f;  // rad per step

// The explicit gyroscopic torque -w x Iw makes a tumbling body diverge. In its principal axes it can have
//     -I (I + s ([w] I - [Iw]))^-1 (w x Iw)
// instead. Under implicitfast s = h, as in MuJoCo. Otherwise a fast body gets s = h/2, which keeps its energy.
// This returns the difference from the explicit torque, in the body's frame.
FN vec3 spin_correction(int body, int first_dof) {
    vec3 spin = load3(args.arena.qvel + first_dof);
    float h = MODEL.timestep;
    bool implicit = MODEL.implicit_timestep > 0.0f;
    if (!implicit && h * h * squared(spin) < FAST_SPIN * FAST_SPIN) return vec3(0.0f);
    float s = implicit ? h : 0.5f * h;

    // Moments are scaled to about one, so that a small body's determinant does not underflow.
    Inertial inertial = INERTIAL(body);
    float scale = sum_of(inertial.moments);
    vec3 moments = inertial.moments / scale;
    vec3 w = unrotate(inertial.quat, spin);
    vec3 gyroscopic = cross(w, moments * w);
    vec3 column[3];
    UNROLL for (int i = 0; i < 3; ++i) {
        column[i] = moments[i] * unit_axis(i) + s * cross(moments[i] * w - moments * w, unit_axis(i));
    }
    mat3 cofactors = mat3(cross(column[1], column[2]), cross(column[2], column[0]), cross(column[0], column[1]));
    vec3 solved = (gyroscopic * cofactors) / dot(column[0], cofactors[0]);
    return scale * rotate(inertial.quat, gyroscopic - moments * solved);
}

FN float gravity_compensation(int body, Spatial motion, vec3 origin) {
    float force = 0.0f;
    FOR_RANGE(b, body, MODEL.bodies.at[body].end) {
        vec3 lift = -MODEL.bodies.at[b].compensation * INERTIAL(b).mass * GRAVITY;
        force += dot(lift, shifted(motion, inertial_pose(b).pos - origin).linear);
    }
    return force;
}

FN void load_levers() {
    FOR_EACH(l, 0, extra(MODEL.lever_count)) {
        Lever lever = MODEL.levers.at[l];
        Actuation actuation = actuation_of(MODEL.nv + l);
        float stretch = LEVER_LENGTH(l) - clamp(LEVER_LENGTH(l), lever.slack_low, lever.slack_high);
        ACTUATION(MODEL.nv + l) = actuation.force;
        LEVER_FORCE(l) = -lever.stiffness * stretch - lever.damping * LEVER_SPEED(l);
        LEVER_DAMPING(l) = MODEL.implicit_timestep * (lever.damping + actuation.damping);
    }
    end_stage();
}

// Also leaves what factor_inertia needs of the dof.
FN void load_dof(int k, bool explicit_step) {
    Dof dof = MODEL.dofs.at[k];
    Joint joint = MODEL.joints.at[dof.joint];
    Subtree subtree = load_subtree(dof.body);
    Spatial motion = dof_motion(k);
    Actuation actuation = actuation_of(k);

    float force = -DAMPING(k) * QVEL(k) - power_of(motion, subtree.bias_force);
    if (joint.stiffness != 0.0f) force -= joint.stiffness * spring_stretch(joint, k - joint.dof);
    if (args.pushed != 0) force += DATA(qfrc_applied, k);
    FOR_RANGE(i, 0, extra(dof.arm_count)) {
        ArmOfDof own = MODEL.arms_by_dof.at[dof.first_arm + i];
        force += ARM(own.arm) * LEVER_FORCE(own.lever);
        actuation.force += ARM(own.arm) * ACTUATION(MODEL.nv + own.lever);
    }
    if (extra(MODEL.has_compensation) != 0) {
        float lift = gravity_compensation(dof.body, motion, tree_origin(dof.tree));
        actuation.force += joint.compensates != 0 ? lift : 0.0f;
        force += joint.compensates != 0 ? 0.0f : lift;
    }
    int free_dof = extra(MODEL.implicit_bias) != 0 ? NONE : MODEL.trees.at[dof.tree].free_dof;
    if (!explicit_step && free_dof != NONE && k >= free_dof) force += spin_correction(dof.body, free_dof)[k - free_dof];

    float driven = clamp(actuation.force, MODEL.coordinates.at[k].min_force, MODEL.coordinates.at[k].max_force);
    ACTUATION(k) = driven;
    SMOOTH_FORCE(k) = force + driven;
    ARENA(args.arena.dampings + k) = MODEL.damping_timestep * DAMPING(k) + MODEL.implicit_timestep * actuation.damping;
    store_spatial(args.arena.momenta, k, momentum_of(subtree, motion));
}

FN void apply_smooth_forces(int contacts, bool explicit_step) {
    if (MODEL.nu > 0) actuate(contacts);
    if (extra(MODEL.lever_count) > 0) load_levers();
    sum_subtrees(contacts);
    FOR_EACH(k, 0, MODEL.nv) load_dof(k, explicit_step);
    end_stage();
}

#endif
