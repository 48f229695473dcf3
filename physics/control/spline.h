// Interpolation of controls between evenly spaced knots. The host and kernels share it.
#ifndef TRINE_PHYSICS_CONTROL_SPLINE_H
#define TRINE_PHYSICS_CONTROL_SPLINE_H

#include "compute/dialect/types.h"

BEGIN_KERNEL_TYPES

CONST int SPLINE_HOLD = 0, SPLINE_LINEAR = 1, SPLINE_CUBIC = 2;

// Four consecutive knots, of which b and c bracket the time, and the fraction t of the way from b to c.
struct Segment {
    int a, b, c, d;
    float t;
};

// `place` is the time in knot spacings. Before the first knot and after the last, the spline is constant.
HOST_FN Segment segment_at(float place, int knots) {
    const float rounding = 1e-4f;  // a held knot starts on time, although its time was rounded down
    int last = knots - 1;
    float inside = place > float(last) ? float(last) : place > 0.0f ? place : 0.0f;
    int b = int(inside + rounding);
    Segment segment = {b > 0 ? b - 1 : 0, b, b < last ? b + 1 : last, b + 1 < last ? b + 2 : last,
                       inside > float(b) ? inside - float(b) : 0.0f};
    return segment;
}

// The harmonic mean of two slopes, or zero at a turn. With it a cubic never overshoots (Fritsch and Butland 1984).
HOST_FN float monotone_slope(float before, float after) {
    return before * after > 0.0f ? 2.0f * before * after / (before + after) : 0.0f;
}

HOST_FN float interpolate(int spline, float a, float b, float c, float d, float t) {
    if (spline == SPLINE_HOLD) return b;
    float rise = c - b;
    if (spline == SPLINE_LINEAR) return b + t * rise;
    float leaving = monotone_slope(b - a, rise) - rise, arriving = monotone_slope(rise, d - c) - rise;
    return b + t * rise + t * (1.0f - t) * ((1.0f - t) * leaving - t * arriving);
}

END_KERNEL_TYPES
#endif
