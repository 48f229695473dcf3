// Ray intersection with convex shapes, for a kernel's body.
//
// The line origin + t direction is inside a convex shape for one interval of t. An interval is a vec2: x is where the
// line enters, and y where it leaves. It is empty if x > y.
#ifndef TRINE_COMPUTE_KERNELS_INTERVALS_H
#define TRINE_COMPUTE_KERNELS_INTERVALS_H

#include "compute/kernels/rotations.h"

CONST float INFINITE_T = 1e30f;

struct Ray {
    vec3 origin, direction;
};

FN vec2 empty_interval() { return vec2(INFINITE_T, -INFINITE_T); }
FN vec2 intersect_intervals(vec2 a, vec2 b) { return vec2(max(a.x, b.x), min(a.y, b.y)); }

// The least interval that holds both.
FN vec2 merge_intervals(vec2 a, vec2 b) { return a.x > a.y ? b : vec2(min(a.x, b.x), max(a.y, b.y)); }

// Between two parallel planes. The arguments are coordinates along their normal.
FN vec2 slab_interval(float origin, float direction, float low, float high) {
    if (abs(direction) < TINY)
        return origin >= low && origin <= high ? vec2(-INFINITE_T, INFINITE_T) : empty_interval();
    float t_low = (low - origin) / direction, t_high = (high - origin) / direction;
    return vec2(min(t_low, t_high), max(t_low, t_high));
}

FN vec2 box_interval(Ray ray, vec3 low, vec3 high) {
    vec2 inside = vec2(-INFINITE_T, INFINITE_T);
    UNROLL for (int i = 0; i < 3; ++i) inside =
        intersect_intervals(inside, slab_interval(ray.origin[i], ray.direction[i], low[i], high[i]));
    return inside;
}

// Where |scale (point - centre)| <= 1. A zero in the scale makes an infinite cylinder. The roots are measured from the
// line's closest approach to the centre, so a distant origin costs little precision.
FN vec2 ellipsoid_interval(Ray ray, vec3 centre, vec3 scale) {
    vec3 origin = scale * (ray.origin - centre), direction = scale * ray.direction;
    float a = max(squared(direction), TINY);
    float closest = -dot(origin, direction) / a;
    float discriminant = 1.0f - squared(origin + closest * direction);
    return discriminant < 0.0f ? empty_interval()
                               : vec2(closest - sqrt(discriminant / a), closest + sqrt(discriminant / a));
}

// A cylinder along z, or with round ends a capsule.
FN vec2 cylinder_interval(Ray ray, float radius, float half_length, bool round_ends) {
    float r = 1.0f / radius;
    vec2 inside = intersect_intervals(ellipsoid_interval(ray, vec3(0.0f), vec3(r, r, 0.0f)),
                                      slab_interval(ray.origin.z, ray.direction.z, -half_length, half_length));
    for (int end = -1; end <= 1 && round_ends; end += 2) {
        inside = merge_intervals(inside, ellipsoid_interval(ray, float(end) * half_length * unit_axis(2), vec3(r)));
    }
    return inside;
}

#endif
