// The separations of cores that have a closed form.
#ifndef TRINE_PHYSICS_COLLISION_PRIMITIVES_H
#define TRINE_PHYSICS_COLLISION_PRIMITIVES_H

#include "physics/collision/support.h"
#include "physics/step/arena.h"

FN Separation plane_and_core(ShapePair pair) {
    vec3 lowest = support_of_b(pair, -unit_axis(2));
    return make_separation(unit_axis(2), lowest.z, lowest);
}

// The cores of spheres and capsules: s z for |s| <= a.size.z, and offset + t axis for |t| <= b.size.z.
FN Separation two_segments(ShapePair pair) {
    const float parallel = 1e-6f;
    vec3 axis = pair.axes[2];
    float along = dot(pair.offset, axis);
    float sine_squared = axis.x * axis.x + axis.y * axis.y;
    float s = sine_squared > parallel ? (pair.offset.z - axis.z * along) / sine_squared : pair.offset.z;
    s = clamp(s, -pair.a.size.z, pair.a.size.z);
    float t = clamp(s * axis.z - along, -pair.b.size.z, pair.b.size.z);
    vec3 point = pair.offset + t * axis;
    vec3 gap = point - clamp(point.z, -pair.a.size.z, pair.a.size.z) * unit_axis(2);

    // Cores that intersect are separated at right angles to both.
    const float meeting = 1e-6f;
    bool meet = length(gap) < meeting * pair.b.scale;
    return make_separation(meet ? direction_or(cross(unit_axis(2), axis), unit_axis(0)) : normalize(gap), length(gap),
                           point);
}

// From a point to a box about the origin.
FN Separation point_and_box(vec3 point, vec3 size) {
    vec3 nearest = clamp(point, -size, size);
    vec3 gap = nearest - point;
    if (squared(gap) > TINY) return make_separation(normalize(gap), length(gap), nearest);

    vec3 depths = size - abs(point);
    int axis = depths.z <= min(depths.x, depths.y) ? 2 : int(depths.y < depths.x);
    vec3 outward = sign_of(point[axis]) * unit_axis(axis);
    return make_separation(-outward, -depths[axis], point + depths[axis] * outward);
}

// A cylinder is a box in the plane through its axis and the point.
FN Separation point_and_box_or_cylinder(ShapePair pair) {
    mat3 axes = pair.axes;
    vec3 size = pair.b.size;
    if (pair.b.kind == SHAPE_CYLINDER) {
        vec3 radial = axes * radial_direction(-pair.offset * axes);
        axes = mat3(radial, cross(axes[2], radial), axes[2]);
        size.y = UNBOUNDED;
    }
    Separation local = point_and_box(-pair.offset * axes, size);
    return make_separation(axes * local.normal, local.distance, pair.offset + axes * local.point);
}

FN void test_separating_axis(ShapePair pair, vec3 axis, float bias, REF(Separation) best) {
    float along = dot(pair.offset, axis);
    float distance = abs(along) - dot(pair.a.size, abs(axis)) - dot(pair.b.size, abs(axis * pair.axes));
    if (distance > best.distance + bias) {
        best.distance = distance;
        best.normal = sign_of(along) * axis;
    }
}

// The separating axis test. It gives no point, and for boxes that are apart only a lower bound on the distance.
FN Separation two_boxes(ShapePair pair) {
    const float parallel = 1e-6f;
    // Faces win ties, so that a resting box keeps its normal. The mode `mujoco` has its own rule for that.
    float bias = (MUJOCO_MODE ? 2e-7f : 1e-5f) * min(pair.a.scale, pair.b.scale);
    Separation best = make_separation(unit_axis(2), -UNBOUNDED, vec3(0.0f));
    UNROLL for (int i = 0; i < 3; ++i) test_separating_axis(pair, unit_axis(i), 0.0f, best);
    UNROLL for (int j = 0; j < 3; ++j) test_separating_axis(pair, pair.axes[j], bias, best);
    for (int j = 0; j < 3; ++j) {
        vec3 edge = pair.axes[j];
        UNROLL for (int i = 0; i < 3; ++i) {
            vec3 axis = cross(unit_axis(i), edge);
            if (squared(axis) > parallel) test_separating_axis(pair, normalize(axis), bias, best);
        }
    }
    return best;
}

#endif
