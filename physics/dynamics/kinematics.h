// The position stage (mj_kinematics, mj_comPos): forward kinematics, from qpos to the bodies' poses and cdof.
#ifndef TRINE_PHYSICS_DYNAMICS_KINEMATICS_H
#define TRINE_PHYSICS_DYNAMICS_KINEMATICS_H

#include "physics/coordinates/derived.h"
#include "physics/step/arena.h"

// Until find_dof_motions, cdof holds the dof's axis and a point on it, in the frame of its body's parent.
FN void note_axis(int dof, vec3 axis, vec3 anchor) { store_spatial(args.arena.cdof, dof, spatial(axis, anchor)); }

// Moves a body's pose in its parent's frame by one of its joints. If `notes_axes`, it also starts the joint's cdof.
FN Pose apply_joint(Joint joint, Pose pose, bool notes_axes) {
    int at = args.arena.qpos + joint.qpos;
    int dof = joint.dof;
    if (joint.kind == JOINT_FREE) {
        pose = make_pose(load3(at), no_rotation());
        UNROLL for (int i = 0; i < 3 && notes_axes; ++i) note_axis(dof + i, unit_axis(i), pose.pos);
        at += 3;
        dof += 3;
    }

    vec3 anchor = transform(pose, joint.anchor);
    if (joint.kind <= JOINT_BALL) {
        pose.quat = multiply(pose.quat, load_quaternion(at));
        mat3 axes = rotation_matrix(pose.quat);
        UNROLL for (int i = 0; i < 3 && notes_axes; ++i) note_axis(dof + i, axes[i], anchor);
    } else {
        vec3 axis = rotate(pose.quat, joint.axis);
        float travel = ARENA(at) - joint.reference;
        if (notes_axes) note_axis(dof, axis, anchor);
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

// Each body's pose in its parent's frame. That needs no other body, so all are done in parallel.
FN void place_bodies_in_parents(bool follows_mocap) {
    FOR_EACH(b, 0, MODEL.body_count) {
        Body body = MODEL.bodies.at[b];
        Frame frame = BODY_FRAME(b);
        Pose pose = body.mocap != NONE && follows_mocap ? mocap_pose(body.mocap) : make_pose(frame.pos, frame.quat);
        FOR_RANGE(j, 0, body.joint_count) pose = apply_joint(JOINT(body.first_joint + j), pose, true);
        store_pose(args.arena.body_poses, b, pose);
    }
    end_phase();
}

// A body's pose in the world is the product of the poses along its path.
FN void place_bodies_in_world() {
    FOR_RANGE(round, 0, MODEL.scan_round_count) {
        FOR_EACH(i, MODEL.scan_rounds.at[round], MODEL.scan_rounds.at[round + 1]) {
            ScanStep scan = MODEL.scan_steps.at[i];
            store_pose(args.arena.body_poses, scan.body, compose(body_pose(scan.ancestor), body_pose(scan.body)));
        }
        end_phase();
    }
}

// Spatial vectors are taken about a point inside each tree, which keeps their precision far from the world's origin.
FN void place_tree_origins() {
    FOR_EACH(t, 0, MODEL.tree_count) {
        int root = MODEL.trees.at[t].root;
        store4(args.arena.tree_origins + 4 * t, vec4(transform(body_pose(root), INERTIAL(root).pos), 0.0f));
    }
    end_phase();
}

// Computes cdof.
FN void find_dof_motions() {
    FOR_EACH(k, 0, MODEL.nv) {
        Dof dof = MODEL.dofs.at[k];
        Pose parent = body_pose(MODEL.bodies.at[dof.body].parent);
        Spatial noted = dof_motion(k);
        vec3 axis = rotate(parent.quat, noted.angular);
        vec3 arm = transform(parent, noted.linear) - tree_origin(dof.tree);
        store_spatial(args.arena.cdof, k,
                      dof.slides != 0 ? spatial(vec3(0.0f), axis) : spatial(axis, cross(arm, axis)));
    }
    end_phase();
}

// Unless `follows_mocap`, mocap bodies stay where the model puts them.
STAGE void forward_position(bool follows_mocap) {
    place_bodies_in_parents(follows_mocap);
    place_bodies_in_world();
    place_tree_origins();
    find_dof_motions();
    update_derived_coordinates();
}

#endif
