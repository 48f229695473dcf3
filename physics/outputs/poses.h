// The outputs of the stage frame_poses (mj_kinematics, mj_comPos, mj_camlight).
#ifndef TRINE_PHYSICS_OUTPUTS_POSES_H
#define TRINE_PHYSICS_OUTPUTS_POSES_H

#include "physics/dynamics/kinematics.h"
#include "physics/step/arena.h"
#include "physics/step/frames.h"
#include "physics/step/store.h"

// The composite bodies are not in the snapshot, so their memory is free. It holds each subtree's centre of mass, with
// its mass in w, and a wrench for each body.
FN int scratch_of(int body) { return args.arena.composite_bodies + 16 * body; }
FN vec3 subtree_centre(int body) { return vec3(load4(scratch_of(body))); }

// The point about which MuJoCo takes a body's spatial vectors.
FN vec3 spatial_origin(int body) { return subtree_centre(MODEL.bodies.at[body].root); }

FN void find_subtree_centres() {
    const float massless = 1e-15f;
    FOR_EACH(root, 0, MODEL.body_count) {
        vec3 origin = transform(body_pose(root), INERTIAL(root).pos), moment = vec3(0.0f);
        float mass = 0.0f;
        FOR_RANGE(b, root, MODEL.bodies.at[root].end) {
            mass += INERTIAL(b).mass;
            moment += INERTIAL(b).mass * (transform(body_pose(b), INERTIAL(b).pos) - origin);
        }
        store4(scratch_of(root), vec4(mass < massless ? origin : origin + moment / mass, mass));
    }
    end_phase();
}

// A joint's anchor and axis, as a pose's position and as its rotation, which acts on the joint's own axis.
FN Pose joint_placement(int j) {
    int b = MODEL.dofs.at[JOINT(j).dof].body;
    Frame frame = BODY_FRAME(b);
    if (JOINT(j).kind == JOINT_FREE) return make_pose(body_pose(b).pos, no_rotation());
    Pose pose = make_pose(frame.pos, frame.quat);
    FOR_RANGE(earlier, MODEL.bodies.at[b].first_joint, j) pose = apply_joint(JOINT(earlier), pose, false);
    pose = compose(body_pose(frame.body), pose);
    return make_pose(transform(pose, JOINT(j).anchor), pose.quat);
}

FN bool tracks(Tracker tracker) { return tracker.mode == CAMLIGHT_TRACK || tracker.mode == CAMLIGHT_TRACK_COM; }
FN bool has_target(Tracker tracker) { return tracker.mode >= CAMLIGHT_TARGET_BODY && tracker.target != NONE; }

// The point that a camera or a light follows, or looks at.
FN vec3 tracked_point(Tracker tracker) {
    int body = tracks(tracker) ? tracker.body : tracker.target;
    bool of_subtree = tracker.mode == CAMLIGHT_TRACK_COM || tracker.mode == CAMLIGHT_TARGET_COM;
    return of_subtree ? subtree_centre(body) : body_pose(body).pos;
}

// A camera's or a light's position, and the rows of its orientation. A light has only the first: its direction.
struct Placement {
    vec3 pos;
    mat3 rows;
};

// Unless it `follows` its mode, a camera is fixed to its body.
FN Placement camera_placement(int c, bool follows) {
    Tracker camera = MODEL.cameras.at[c];
    Pose pose =
        compose(body_pose(camera.body), make_pose(FIELD_VEC3(cam_pos, 3 * c), FIELD_QUATERNION(cam_quat, 4 * c)));
    Placement placement = {pose.pos, rotation_matrix(conjugate(pose.quat))};
    if (tracks(camera) && follows) {
        placement.pos = tracked_point(camera) +
                        (camera.mode == CAMLIGHT_TRACK ? FIELD_VEC3(cam_pos0, 3 * c) : FIELD_VEC3(cam_poscom0, 3 * c));
        placement.rows =
            mat3(FIELD_VEC3(cam_mat0, 9 * c), FIELD_VEC3(cam_mat0, 9 * c + 3), FIELD_VEC3(cam_mat0, 9 * c + 6));
    } else if (has_target(camera) && follows) {
        vec3 z = direction_or(pose.pos - tracked_point(camera), unit_axis(0));
        vec3 x = direction_or(cross(unit_axis(2), z), unit_axis(0)), y = direction_or(cross(z, x), unit_axis(0));
        placement.rows = mat3(vec3(x.x, y.x, z.x), vec3(x.y, y.y, z.y), vec3(x.z, y.z, z.z));
    }
    return placement;
}

FN Placement light_placement(int l, bool follows) {
    Tracker light = MODEL.lights.at[l];
    vec3 pos = transform(body_pose(light.body), FIELD_VEC3(light_pos, 3 * l));
    vec3 direction = rotate(body_pose(light.body).quat, FIELD_VEC3(light_dir, 3 * l));
    if (tracks(light) && follows) {
        pos = tracked_point(light) +
              (light.mode == CAMLIGHT_TRACK ? FIELD_VEC3(light_pos0, 3 * l) : FIELD_VEC3(light_poscom0, 3 * l));
        direction = FIELD_VEC3(light_dir0, 3 * l);
    } else if (has_target(light) && follows) {
        direction = tracked_point(light) - pos;
    }
    Placement placement = {pos, mat3(direction_or(direction, unit_axis(0)), vec3(0.0f), vec3(0.0f))};
    return placement;
}

FN void write_poses() {
    FOR_EACH(b, 0, DATA_SIZE(xmat) / 9) STORE_ROTATION(xmat, 9 * b, body_pose(b).quat);
    FOR_EACH(b, 0, DATA_SIZE(xipos) / 3) STORE_VEC3(xipos, 3 * b, inertial_pose(b).pos);
    FOR_EACH(b, 0, DATA_SIZE(ximat) / 9) STORE_ROTATION(ximat, 9 * b, inertial_pose(b).quat);
    FOR_EACH(b, 0, DATA_SIZE(subtree_com) / 3) STORE_VEC3(subtree_com, 3 * b, subtree_centre(b));
    FOR_EACH(j, 0, DATA_SIZE(xanchor) / 3) STORE_VEC3(xanchor, 3 * j, joint_placement(j).pos);
    FOR_EACH(j, 0, DATA_SIZE(xaxis) / 3) STORE_VEC3(xaxis, 3 * j, rotate(joint_placement(j).quat, JOINT(j).axis));
    FOR_EACH(s, 0, DATA_SIZE(site_xpos) / 3) STORE_VEC3(site_xpos, 3 * s, frame_pose(site_frame(s)).pos);
    FOR_EACH(s, 0, DATA_SIZE(site_xmat) / 9) STORE_ROTATION(site_xmat, 9 * s, frame_pose(site_frame(s)).quat);
    FOR_EACH(g, 0, DATA_SIZE(geom_xpos) / 3) STORE_VEC3(geom_xpos, 3 * g, frame_pose(geom_frame(g)).pos);
    FOR_EACH(g, 0, DATA_SIZE(geom_xmat) / 9) STORE_ROTATION(geom_xmat, 9 * g, frame_pose(geom_frame(g)).quat);
    FOR_EACH(c, 0, DATA_SIZE(cam_xpos) / 3) STORE_VEC3(cam_xpos, 3 * c, camera_placement(c, true).pos);
    FOR_EACH(i, 0, DATA_SIZE(cam_xmat) / 3) STORE_VEC3(cam_xmat, 3 * i, camera_placement(i / 3, true).rows[i % 3]);
    FOR_EACH(l, 0, DATA_SIZE(light_xpos) / 3) STORE_VEC3(light_xpos, 3 * l, light_placement(l, true).pos);
    FOR_EACH(l, 0, DATA_SIZE(light_xdir) / 3) STORE_VEC3(light_xdir, 3 * l, light_placement(l, true).rows[0]);
    FOR_EACH(t, 0, DATA_SIZE(ten_length)) DATA(ten_length, t) = DERIVED_LENGTH(t);
}

#endif
