// From qpos and qvel to the poses and velocities of bodies.
#ifndef TRINE_PHYSICS_DYNAMICS_KINEMATICS_H
#define TRINE_PHYSICS_DYNAMICS_KINEMATICS_H

// Until find_dof_motions, a dof's motion holds its axis and a point on it, in the frame of its body's parent.
FN void note_axis(int dof, vec3 axis, vec3 anchor) { store_spatial(args.arena.motions, dof, spatial(axis, anchor)); }

FN Pose apply_joint(Joint joint, Pose pose) {
    int at = args.arena.qpos + joint.qpos;
    int dof = joint.dof;
    if (joint.kind == JOINT_FREE) {
        pose = make_pose(load3(at), no_rotation());
        UNROLL for (int i = 0; i < 3; ++i) note_axis(dof + i, unit_axis(i), pose.pos);
        at += 3;
        dof += 3;
    }

    vec3 anchor = transform(pose, joint.anchor);
    if (joint.kind <= JOINT_BALL) {
        pose.quat = multiply(pose.quat, load_quaternion(at));
        mat3 axes = rotation_matrix(pose.quat);
        UNROLL for (int i = 0; i < 3; ++i) note_axis(dof + i, axes[i], anchor);
    } else {
        vec3 axis = rotate(pose.quat, joint.axis);
        float travel = ARENA(at) - joint.reference;
        note_axis(dof, axis, anchor);
        if (joint.kind == JOINT_SLIDE) return make_pose(pose.pos + travel * axis, pose.quat);
        pose.quat = multiply(pose.quat, rotation_about(joint.axis, travel));
    }
    return make_pose(anchor - rotate(pose.quat, joint.anchor), pose.quat);
}

FN Pose mocap_pose(int mocap) {
    float p[3], q[4];
    UNROLL for (int i = 0; i < 3; ++i) p[i] = DATA(mocap_pos, 3 * mocap + i);
    UNROLL for (int i = 0; i < 4; ++i) q[i] = DATA(mocap_quat, 4 * mocap + i);
    return make_pose(vec3(p[0], p[1], p[2]), unit_quaternion(vec4(q[1], q[2], q[3], q[0])));
}

// The joints' trigonometry needs no parent, so all bodies do it at once.
FN void place_bodies_in_parents() {
    FOR_EACH(b, 0, MODEL.body_count) {
        Body body = MODEL.bodies.at[b];
        Pose pose = body.mocap == NONE ? make_pose(body.pos, body.quat) : mocap_pose(body.mocap);
        FOR_RANGE(j, 0, body.joint_count) pose = apply_joint(MODEL.joints.at[body.first_joint + j], pose);
        store_pose(args.arena.poses, b, pose);
    }
    end_stage();
}

FN void place_bodies_in_world() {
    FOR_RANGE(level, 1, MODEL.branch_level_count) {
        FOR_EACH(i, MODEL.branch_levels.at[level], MODEL.branch_levels.at[level + 1]) {
            Branch branch = MODEL.branches.at[i];
            store_pose(args.arena.poses, branch.body, compose(body_pose(branch.parent), body_pose(branch.body)));
        }
        end_stage();
    }
}

// Moments are taken about a point inside each tree, to keep their precision far from the world's origin.
FN void place_tree_origins() {
    FOR_EACH(t, 0, MODEL.tree_count) {
        int root = MODEL.trees.at[t].root;
        store4(args.arena.origins + 4 * t, vec4(transform(body_pose(root), INERTIAL(root).pos), 0.0f));
    }
    end_stage();
}

FN void find_dof_motions() {
    FOR_EACH(k, 0, MODEL.nv) {
        Dof dof = MODEL.dofs.at[k];
        Pose parent = body_pose(MODEL.bodies.at[dof.body].parent);
        Spatial noted = dof_motion(k);
        vec3 axis = rotate(parent.quat, noted.angular);
        vec3 arm = transform(parent, noted.linear) - tree_origin(dof.tree);
        store_spatial(args.arena.motions, k,
                      dof.slides != 0 ? spatial(vec3(0.0f), axis) : spatial(axis, cross(arm, axis)));
    }
    FOR_EACH(ground, 0, 1) {
        store_spatial(args.arena.velocities, ground, no_motion());
        store_spatial(args.arena.bias_accelerations, ground, spatial(vec3(0.0f), -GRAVITY));
    }
    end_stage();
}

// Across a joint that adds the velocity s:  a += v x s,  v += s.
FN void propagate_velocity(Branch branch) {
    Spatial velocity = load_spatial(args.arena.velocities, branch.parent);
    Spatial acceleration = load_spatial(args.arena.bias_accelerations, branch.parent);
    Spatial added = no_motion();
    for (int k = branch.first_dof, ends = branch.group_ends; ends != 0; ++k, ends >>= 1) {
        added = add_scaled(added, QVEL(k), dof_motion(k));
        if ((ends & 1) == 0) continue;
        acceleration = add(acceleration, cross_motion(velocity, added));
        velocity = add(velocity, added);
        added = no_motion();
    }
    store_spatial(args.arena.velocities, branch.body, velocity);
    store_spatial(args.arena.bias_accelerations, branch.body, acceleration);
}

FN void propagate_velocities() {
    FOR_RANGE(level, 0, MODEL.branch_level_count) {
        FOR_EACH(i, MODEL.branch_levels.at[level], MODEL.branch_levels.at[level + 1]) {
            propagate_velocity(MODEL.branches.at[i]);
        }
        end_stage();
    }
}

FN void kinematics() {
    place_bodies_in_parents();
    place_bodies_in_world();
    place_tree_origins();
    find_dof_motions();
    propagate_velocities();
}

#endif
