// The smooth force on each dof: actuators, springs and dampers, less the bias force.

FN vec3 gear3(int actuator, int first) {
    return vec3(MODEL.actuators.at[actuator].gear[first], MODEL.actuators.at[actuator].gear[first + 1],
                MODEL.actuators.at[actuator].gear[first + 2]);
}

// (1, length, velocity). As in MuJoCo, a free joint has no length.
FN vec3 transmission_state(int actuator, Joint joint) {
    if (joint.kind > JOINT_BALL) {
        float gear = MODEL.actuators.at[actuator].gear[0];
        return vec3(1.0f, gear * QPOS(joint.qpos), gear * QVEL(joint.dof));
    }
    int qvel = args.arena.qvel + joint.dof;
    vec3 gear = gear3(actuator, 0);
    float speed = dot(gear, load3(qvel));
    if (joint.kind == JOINT_FREE) return vec3(1.0f, 0.0f, speed + dot(gear3(actuator, 3), load3(qvel + 3)));
    return vec3(1.0f, dot(gear, rotation_vector(load_quaternion(args.arena.qpos + joint.qpos))), speed);
}

struct Actuation {
    float force;
    float damping;  // minus its derivative with respect to the dof's speed
};

FN Actuation actuate(Joint joint, int component) {
    Actuation total = {0.0f, 0.0f};
    for (int a = joint.first_actuator; a < joint.first_actuator + joint.actuator_count; ++a) {
        Actuator actuator = MODEL.actuators.at[a];
        float gear = MODEL.actuators.at[a].gear[component];
        vec3 law =
            clamp(CTRL(actuator.control), actuator.min_control, actuator.max_control) * actuator.gain + actuator.bias;
        float force = dot(law, transmission_state(a, joint));
        total.force += gear * clamp(force, actuator.min_force, actuator.max_force);
        if (force > actuator.min_force && force < actuator.max_force) total.damping -= gear * gear * law.z;
    }
    total.force = clamp(total.force, joint.min_force, joint.max_force);
    return total;
}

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

// The explicit gyroscopic torque -w x Iw makes a tumbling body diverge. A fast one gets the midpoint rule's
//     -I (I + h/2 ([w] I - [Iw]))^-1 (w x Iw)
// in its principal axes. This returns the difference between the two, in the body's frame.
FN vec3 spin_correction(int body, int first_dof) {
    vec3 spin = load3(args.arena.qvel + first_dof);
    float h = MODEL.timestep;
    if (h * h * squared(spin) < FAST_SPIN * FAST_SPIN) return vec3(0.0f);

    // Moments are scaled to about one, so that a small body's determinant does not underflow.
    Inertial inertial = MODEL.inertials.at[body];
    float scale = inertial.moments.x + inertial.moments.y + inertial.moments.z;
    vec3 moments = inertial.moments / scale;
    vec3 w = unrotate(inertial.quat, spin);
    vec3 gyroscopic = cross(w, moments * w);
    vec3 column[3];
    UNROLL for (int i = 0; i < 3; ++i) {
        column[i] = moments[i] * unit_axis(i) + 0.5f * h * cross(moments[i] * w - moments * w, unit_axis(i));
    }
    mat3 cofactors = mat3(cross(column[1], column[2]), cross(column[2], column[0]), cross(column[0], column[1]));
    vec3 solved = (gyroscopic * cofactors) / dot(column[0], cofactors[0]);
    return scale * rotate(inertial.quat, gyroscopic - moments * solved);
}

// Also leaves what factor_inertia needs of each dof.
FN void apply_smooth_forces() {
    FOR_EACH(k, 0, MODEL.nv) {
        Dof dof = MODEL.dofs.at[k];
        Joint joint = MODEL.joints.at[dof.joint];
        int component = k - joint.dof;
        Subtree subtree = load_subtree(dof.body);
        Spatial motion = dof_motion(k);
        Actuation actuation = actuate(joint, component);

        float force = actuation.force - dof.damping * QVEL(k) - power_of(motion, subtree.bias_force);
        if (joint.stiffness != 0.0f) force -= joint.stiffness * spring_stretch(joint, component);
        int free_dof = MODEL.trees.at[dof.tree].free_dof;
        if (free_dof != NONE && k >= free_dof) force += spin_correction(dof.body, free_dof)[k - free_dof];

        ARENA(args.arena.smooth_forces + k) = force;
        ARENA(args.arena.added_inertia + k) =
            dof.armature + dof.implicit_damping + MODEL.implicit_timestep * actuation.damping;
        store_spatial(args.arena.momenta, k, momentum_of(subtree, motion));
    }
    team_sync();
}
