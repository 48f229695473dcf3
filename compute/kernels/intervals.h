// Where the line origin + t direction is inside a convex solid. For a kernel's body.
#ifndef TRINE_COMPUTE_KERNELS_INTERVALS_H
#define TRINE_COMPUTE_KERNELS_INTERVALS_H

#include "compute/kernels/rotations.h"

CONST float ENDLESS = 1e30f;

struct Ray {
    vec3 origin, direction;
};

// A convex solid holds an interval of t: x is where the line enters, and y where it leaves. It is empty if x > y.

FN vec2 empty_interval() { return vec2(ENDLESS, -ENDLESS); }
FN vec2 overlap_of(vec2 a, vec2 b) { return vec2(max(a.x, b.x), min(a.y, b.y)); }

FN vec2 span_of(vec2 a, vec2 b) { return a.x > a.y ? b : vec2(min(a.x, b.x), max(a.y, b.y)); }

FN vec2 within_slab(float origin, float direction, float low, float high) {
    if (abs(direction) < TINY) return origin >= low && origin <= high ? vec2(-ENDLESS, ENDLESS) : empty_interval();
    float one = (low - origin) / direction, two = (high - origin) / direction;
    return vec2(min(one, two), max(one, two));
}

FN vec2 within_box(Ray ray, vec3 low, vec3 high) {
    vec2 inside = vec2(-ENDLESS, ENDLESS);
    UNROLL for (int i = 0; i < 3; ++i) inside =
        overlap_of(inside, within_slab(ray.origin[i], ray.direction[i], low[i], high[i]));
    return inside;
}

// Where |scale (point - centre)| <= 1. A zero in the scale makes an endless cylinder.
FN vec2 within_quadric(Ray ray, vec3 centre, vec3 scale) {
    vec3 origin = scale * (ray.origin - centre), direction = scale * ray.direction;
    float rate = max(squared(direction), TINY);
    float middle = -dot(origin, direction) / rate;
    float room = 1.0f - squared(origin + middle * direction);
    return room < 0.0f ? empty_interval() : vec2(middle - sqrt(room / rate), middle + sqrt(room / rate));
}

// A cylinder along z, or with round ends a capsule.
FN vec2 within_rod(Ray ray, float radius, float half_length, bool round_ends) {
    float r = 1.0f / radius;
    vec2 inside = overlap_of(within_quadric(ray, vec3(0.0f), vec3(r, r, 0.0f)),
                             within_slab(ray.origin.z, ray.direction.z, -half_length, half_length));
    for (int end = -1; end <= 1 && round_ends; end += 2) {
        inside = span_of(inside, within_quadric(ray, float(end) * half_length * unit_axis(2), vec3(r)));
    }
    return inside;
}

#endif
