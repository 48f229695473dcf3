// A capsule and a box in the mode `mujoco`: up to two spheres along the capsule's axis, which is the z axis.
//
// The first is where the axis comes nearest the box. The second is at the far end of the stretch of the axis that lies
// over the nearest face. As in MuJoCo, an end of the axis that is inside the box is the only sphere.
#ifndef TRINE_PHYSICS_COLLISION_CAPSULE_BOX_H
#define TRINE_PHYSICS_COLLISION_CAPSULE_BOX_H

#include "physics/collision/primitives.h"
#include "physics/step/arena.h"

// A segment, centre + t axis for |t| <= reach, in a box's frame.
struct Segment {
    vec3 centre, axis;
    float reach;
};

FN Segment axis_in_box(ShapePair pair) {
    Segment segment = {-pair.offset * pair.axes, unit_axis(2) * pair.axes, pair.a.size.z};
    return segment;
}

// How far a point is beyond the box along each axis, with its sign.
FN vec3 excess(vec3 point, vec3 size) { return point - clamp(point, -size, size); }

// The squared distance is convex along the segment, so bisection finds where its slope changes sign.
FN float nearest_along(Segment segment, vec3 size) {
    const int halvings = 22;
    float low = -segment.reach, high = segment.reach;
    FOR_RANGE(i, 0, halvings) {
        float middle = 0.5f * (low + high);
        bool recedes = dot(excess(segment.centre + middle * segment.axis, size), segment.axis) >= 0.0f;
        low = recedes ? low : middle;
        high = recedes ? middle : high;
    }
    return high;
}

// The interval of t over which the segment is within the outline of the face on `face_axis`. It may be empty.
FN vec2 stretch_over_face(Segment segment, vec3 size, int face_axis) {
    vec2 stretch = vec2(-segment.reach, segment.reach);
    UNROLL for (int i = 0; i < 3; ++i) {
        if (i == face_axis) continue;
        float rate = sign_of(segment.axis[i]) / max(abs(segment.axis[i]), TINY);
        float middle = -segment.centre[i], half_width = sign_of(rate) * size[i];
        stretch = vec2(max(stretch.x, (middle - half_width) * rate), min(stretch.y, (middle + half_width) * rate));
    }
    return stretch;
}

// The z of the two spheres' centres. They are equal if there is only one.
FN vec2 capsule_spheres(ShapePair pair) {
    const float level = 1e-6f;  // sine
    Segment segment = axis_in_box(pair);
    vec3 size = pair.b.size;
    for (int end = 0; end < 2; ++end) {
        float t = float(2 * end - 1) * segment.reach;
        if (squared(excess(segment.centre + t * segment.axis, size)) == 0.0f) return vec2(t, t);
    }
    float nearest = nearest_along(segment, size);
    int face_axis = longest_axis(point_and_box(segment.centre + nearest * segment.axis, size).normal);
    vec2 stretch = stretch_over_face(segment, size, face_axis);
    if (!(stretch.x < stretch.y)) return vec2(nearest, nearest);
    if (abs(segment.axis[face_axis]) < level) return stretch;
    return vec2(nearest, nearest - stretch.x > stretch.y - nearest ? stretch.x : stretch.y);
}

// The separation of the box from the capsule's sphere whose centre is at z.
FN Separation sphere_and_box(ShapePair pair, float z) {
    Segment segment = axis_in_box(pair);
    Separation local = point_and_box(segment.centre + z * segment.axis, pair.b.size);
    return make_separation(pair.axes * local.normal, local.distance - pair.a.radius,
                           pair.offset + pair.axes * local.point);
}

#endif
