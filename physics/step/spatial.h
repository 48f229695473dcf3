// Rigid transforms, and spatial vector algebra.
#ifndef TRINE_PHYSICS_STEP_SPATIAL_H
#define TRINE_PHYSICS_STEP_SPATIAL_H

#include "compute/kernels/rotations.h"

FN vec3 where_positive(vec3 v) { return vec3(float(v.x > 0.0f), float(v.y > 0.0f), float(v.z > 0.0f)); }

// |x| < bound, and false for a NaN. It compares bits, because a GPU's compiler may assume that floats are never NaN.
FN bool is_smaller(float x, float bound) { return (floatBitsToInt(x) & 0x7fffffff) < floatBitsToInt(bound); }
FN float not_a_number() { return intBitsToFloat(0x7fc00000); }

FN mat3 magnitudes(mat3 m) { return mat3(abs(m[0]), abs(m[1]), abs(m[2])); }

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

// The pose b, expressed in the frame a.
FN Pose relative_pose(Pose a, Pose b) {
    return make_pose(unrotate(a.quat, b.pos - a.pos), multiply(conjugate(a.quat), b.quat));
}

// Spatial vectors (Featherstone 2008): a twist (angular and linear velocity), or a wrench (torque and force).

struct Spatial {
    vec3 angular, linear;
};

FN Spatial spatial(vec3 angular, vec3 linear) {
    Spatial s = {angular, linear};
    return s;
}

FN Spatial zero_spatial() { return spatial(vec3(0.0f), vec3(0.0f)); }
FN Spatial add_scaled(Spatial a, float s, Spatial b) {
    return spatial(a.angular + s * b.angular, a.linear + s * b.linear);
}
FN Spatial scaled(float s, Spatial a) { return spatial(s * a.angular, s * a.linear); }
FN Spatial times(Spatial a, Spatial b) { return spatial(a.angular * b.angular, a.linear * b.linear); }  // elementwise
FN Spatial add(Spatial a, Spatial b) { return spatial(a.angular + b.angular, a.linear + b.linear); }
FN float spatial_dot(Spatial motion, Spatial force) {
    return dot(motion.angular, force.angular) + dot(motion.linear, force.linear);
}

// The same twist, about a point at `offset` from its present reference point.
FN Spatial shift_motion(Spatial motion, vec3 offset) {
    return spatial(motion.angular, motion.linear + cross(motion.angular, offset));
}

// The same wrench, about a new point. `arm` leads from the new point to the present reference point.
FN Spatial shift_force(Spatial wrench, vec3 arm) {
    return spatial(wrench.angular + cross(arm, wrench.linear), wrench.linear);
}

FN Spatial rotated(vec4 q, Spatial s) { return spatial(rotate(q, s.angular), rotate(q, s.linear)); }

// Featherstone's v x m, for a twist m.
FN Spatial cross_motion(Spatial v, Spatial m) {
    return spatial(cross(v.angular, m.angular), cross(v.angular, m.linear) + cross(v.linear, m.angular));
}

// Featherstone's v x* f, for a wrench f.
FN Spatial cross_force(Spatial v, Spatial f) {
    return spatial(cross(v.angular, f.angular) + cross(v.linear, f.linear), cross(v.angular, f.linear));
}

#endif
