// Poses and spatial vectors.
#ifndef TRINE_PHYSICS_STEP_GEOMETRY_H
#define TRINE_PHYSICS_STEP_GEOMETRY_H

#include "compute/kernels/rotations.h"

// Poses

struct Pose {
    vec3 pos;
    vec4 quat;
};

FN Pose make_pose(vec3 pos, vec4 quat) {
    Pose pose = {pos, quat};
    return pose;
}

FN vec3 transform(Pose frame, vec3 point) { return frame.pos + rotate(frame.quat, point); }
FN Pose compose(Pose frame, Pose local) {
    return make_pose(transform(frame, local.pos), multiply(frame.quat, local.quat));
}

// b, in the frame a.
FN Pose relative_pose(Pose a, Pose b) {
    return make_pose(unrotate(a.quat, b.pos - a.pos), multiply(conjugate(a.quat), b.quat));
}

// Spatial vectors (Featherstone 2008), in world axes: a motion, or a torque and a force.

struct Spatial {
    vec3 angular, linear;
};

FN Spatial spatial(vec3 angular, vec3 linear) {
    Spatial s = {angular, linear};
    return s;
}

FN Spatial no_motion() { return spatial(vec3(0.0f), vec3(0.0f)); }
FN Spatial add_scaled(Spatial a, float s, Spatial b) {
    return spatial(a.angular + s * b.angular, a.linear + s * b.linear);
}
FN Spatial add(Spatial a, Spatial b) { return spatial(a.angular + b.angular, a.linear + b.linear); }
FN float power_of(Spatial motion, Spatial force) {
    return dot(motion.angular, force.angular) + dot(motion.linear, force.linear);
}

// The same motion, about a point at `offset` from the present one.
FN Spatial shifted(Spatial motion, vec3 offset) {
    return spatial(motion.angular, motion.linear + cross(motion.angular, offset));
}

// The same torque and force, about a point from which the present one is at `arm`.
FN Spatial carried(Spatial wrench, vec3 arm) {
    return spatial(wrench.angular + cross(arm, wrench.linear), wrench.linear);
}

FN Spatial rotated(vec4 q, Spatial s) { return spatial(rotate(q, s.angular), rotate(q, s.linear)); }

FN Spatial cross_motion(Spatial v, Spatial m) {
    return spatial(cross(v.angular, m.angular), cross(v.angular, m.linear) + cross(v.linear, m.angular));
}

FN Spatial cross_force(Spatial v, Spatial f) {
    return spatial(cross(v.angular, f.angular) + cross(v.linear, f.linear), cross(v.angular, f.linear));
}

#endif
