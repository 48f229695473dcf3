// A tendon's path around a sphere or an infinite cylinder. The problem is reduced to a plane, and a circle about its
// origin. Points of that plane are vec3s whose z is zero.
#ifndef TRINE_PHYSICS_COORDINATES_TENDON_WRAPPING_H
#define TRINE_PHYSICS_COORDINATES_TENDON_WRAPPING_H

#include "physics/step/arena.h"

struct Wrap {
    bool touches;      // whether the tendon wraps at all
    vec3 entry, exit;  // where it meets and leaves the geom
    float arc;         // its length between those
};

FN Wrap make_wrap(bool touches, vec3 entry, vec3 exit, float arc) {
    Wrap wrap = {touches, entry, exit, arc};
    return wrap;
}

FN float cross_2d(vec3 a, vec3 b) { return a.x * b.y - a.y * b.x; }

FN vec3 nearest_to_origin(vec3 a, vec3 b) {
    return a + clamp(-dot(a, b - a) / max(squared(b - a), TINY), 0.0f, 1.0f) * (b - a);
}

FN bool segments_cross(vec3 a, vec3 b, vec3 c, vec3 d) {
    return cross_2d(b - a, c - a) * cross_2d(b - a, d - a) < 0.0f &&
           cross_2d(d - c, a - c) * cross_2d(d - c, b - c) < 0.0f;
}

// Where a line from `point` touches the circle: anticlockwise of the point for a sense of 1, clockwise for -1.
FN vec3 tangent_point(vec3 point, float radius, float sense) {
    float along = sqrt(squared(point) - radius * radius);
    return (radius / squared(point)) * (radius * point + sense * along * cross(unit_axis(2), point));
}

// Of the two paths around the circle, takes the one that passes `side`, or the shorter if `side` is zero.
FN Wrap wrap_outside(vec3 a, vec3 b, vec3 side, float radius) {
    Wrap best = make_wrap(false, a, b, 0.0f);
    vec3 nearest = nearest_to_origin(a, b);
    if (squared(nearest) > radius * radius && dot(side, nearest) >= 0.0f) return best;

    float best_merit = -UNBOUNDED;
    for (int way = -1; way <= 1; way += 2) {
        float sense = float(way);
        vec3 entry = tangent_point(a, radius, sense), exit = tangent_point(b, radius, -sense);
        float merit = squared(side) > 0.0f ? dot(direction_or(entry + exit, side), side) : -squared(exit - entry);
        if (merit <= best_merit || segments_cross(a, entry, b, exit)) continue;
        float angle = atan(sense * cross_2d(entry, exit), dot(entry, exit));
        best = make_wrap(true, entry, exit, radius * (angle < 0.0f ? angle + 2.0f * PI : angle));
        best_merit = merit;
    }
    return best;
}

// Inside wrapping: the circle is a ring that the tendon must pass through. The tendon bends at the point of the ring
// that makes it shortest, which bisection finds between the directions of its two ends.
FN Wrap wrap_inside(vec3 a, vec3 b, float radius) {
    const int halvings = 22;
    if (squared(nearest_to_origin(a, b)) <= radius * radius) return make_wrap(false, a, b, 0.0f);
    vec3 low = normalize(a), high = normalize(b), point = a;
    FOR_RANGE(i, 0, halvings) {
        vec3 middle = normalize(low + high);
        point = radius * middle;
        bool passed = cross_2d(middle, normalize(a - point) + normalize(b - point)) * cross_2d(a, b) < 0.0f;
        low = passed ? low : middle;
        high = passed ? middle : high;
    }
    return make_wrap(true, point, point, 0.0f);
}

// From `start` to `end`, all in the wrapping geom's frame. A side site inside the geom selects inside wrapping.
FN Wrap wrap_around(TendonSegment segment, vec3 start, vec3 end, vec3 side) {
    mat3 plane = mat3(unit_axis(0), unit_axis(1), vec3(0.0f));
    if (segment.is_cylinder == 0) {
        vec3 x = direction_or(start, unit_axis(0));
        plane = mat3(x, cross(direction_or(cross(start, end), frame_around(x)[1]), x), vec3(0.0f));
    }
    vec3 a = start * plane, b = end * plane;
    float radius = FIELD(geom_size, 3 * MODEL.frame_sources.at[segment.wrap_geom].id);
    if (min(squared(a), squared(b)) <= radius * radius) return make_wrap(false, start, end, 0.0f);

    bool ring = segment.side != NONE && squared(side) < radius * radius;
    Wrap flat_wrap = ring ? wrap_inside(a, b, radius) : wrap_outside(a, b, side * plane, radius);
    if (segment.is_cylinder == 0)
        return make_wrap(flat_wrap.touches, plane * flat_wrap.entry, plane * flat_wrap.exit, flat_wrap.arc);

    // On the unrolled cylinder the whole path is a straight line, so its height changes linearly along it.
    float before = length(flat_wrap.entry - a), after = length(b - flat_wrap.exit);
    float climb = (end.z - start.z) / max(before + flat_wrap.arc + after, TINY);
    return make_wrap(flat_wrap.touches, flat_wrap.entry + (start.z + climb * before) * unit_axis(2),
                     flat_wrap.exit + (end.z - climb * after) * unit_axis(2),
                     flat_wrap.arc * sqrt(1.0f + climb * climb));
}

#endif
