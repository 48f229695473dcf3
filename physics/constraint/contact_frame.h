// A contact's frame, whose axes are its normal and two tangents, and its wrench once a solver has run.
#ifndef TRINE_PHYSICS_CONSTRAINT_CONTACT_FRAME_H
#define TRINE_PHYSICS_CONSTRAINT_CONTACT_FRAME_H

#include "physics/step/arena.h"

// MuJoCo's first tangent (mju_makeFrame), unless it has a better one for the pair of shapes.
FN vec3 default_tangent(vec3 normal) {
    vec3 axis = unit_axis(abs(normal.y) < 0.5f ? 1 : 2);
    return normalize(axis - dot(axis, normal) * normal);
}

// The tangents orient a pyramidal cone, and unequal friction. A capsule on a plane has the first along its axis.
FN vec3 first_tangent(Pair pair, vec3 normal) {
    const float upright = 1e-10f;  // squared sine
    if (SHAPE(pair.a).kind != SHAPE_PLANE || SHAPE(pair.b).kind != SHAPE_CAPSULE) return default_tangent(normal);
    vec3 axis = rotate(multiply(body_pose(BOUND(pair.b).body).quat, BOUND(pair.b).quat), unit_axis(2));
    vec3 across = cross(normal, axis);
    return squared(across) > upright ? normalize(cross(across, normal)) : default_tangent(normal);
}

// In the mode `mujoco`. The other modes take frame_around(normal).
FN mat3 soft_frame(int c) {
    vec3 normal = CONTACT(c).normal, tangent = vec3(SOFT(c).tangent);
    return mat3(normal, tangent, cross(normal, tangent));
}

FN Spatial into_frame(mat3 frame, Spatial s) {
    return spatial(MODEL.has_torques != 0 ? s.angular * frame : vec3(0.0f), s.linear * frame);
}

FN mat3 contact_axes(int c) { return MUJOCO_MODE ? soft_frame(c) : frame_around(CONTACT(c).normal); }

// The contact's wrench on shape b's body, about the contact's position: in its own frame, and in world axes.
FN Spatial local_contact_wrench(int c) {
    return MUJOCO_MODE ? SOFT_ROWS(c, force) : spatial(ROWS(c).torque, ROWS(c).force);
}

FN Spatial contact_wrench(int c) {
    mat3 frame = contact_axes(c);
    Spatial rows = local_contact_wrench(c);
    return spatial(frame * rows.angular, frame * rows.linear);
}

FN float normal_force(int c) { return MUJOCO_MODE ? SOFT(c).force[0].x : ROWS(c).force.x; }

#endif
