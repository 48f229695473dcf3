// A camera's intrinsics, with OpenCV's models of lens distortion. A point p in the camera's frame reaches its pixel in
// three steps:
//
//   w = (x, y) / z,  or for a fisheye  w = theta (x, y) / |(x, y)|, where theta is the angle from the axis;
//   D(w) = (f(rho) + 2 t.w) w + rho t,  with rho = w.w, the radial factor f, and the tangential t = (p2, p1);
//   pixel = focal D(w) + principal.
//
// A calibration holds only within its picture, and its polynomial may turn back beyond that. So f is constant beyond
// some rho, which keeps D invertible.
#ifndef TRINE_SPLATTING_INTRINSICS_H
#define TRINE_SPLATTING_INTRINSICS_H

#include "compute/dialect/types.h"

BEGIN_KERNEL_TYPES
// f = (1 + a1 rho + a2 rho^2 + a3 rho^3 + a4 rho^4) / (1 + b1 rho + b2 rho^2 + b3 rho^3).
struct Distortion {
    float a1, a2, a3, a4, b1, b2, b3;
    float max_rho;
    vec2 tangential;
};

CONST int LENS_PINHOLE = 0, LENS_DISTORTED = 1, LENS_FISHEYE = 2;

struct Intrinsics {
    vec2 focal, principal;  // pixels
    int width, height;
    float near_plane;
    int model;                   // a LENS_ constant
    vec2 guard_low, guard_high;  // the bounds of w in the picture and its guard band
    Distortion distortion;
};

CONST float GUARD_BAND = 0.15f;  // a projection is linearised at most this fraction of the picture's size outside it

// f and its first two derivatives.
HOST_FN vec3 radial_factor(Distortion d, float given_rho) {
    float rho = given_rho < d.max_rho ? given_rho : d.max_rho;
    vec3 a = vec3(1.0f + rho * (d.a1 + rho * (d.a2 + rho * (d.a3 + rho * d.a4))),
                  d.a1 + rho * (2.0f * d.a2 + rho * (3.0f * d.a3 + rho * 4.0f * d.a4)),
                  2.0f * d.a2 + rho * (6.0f * d.a3 + rho * 12.0f * d.a4));
    vec3 b = vec3(1.0f + rho * (d.b1 + rho * (d.b2 + rho * d.b3)), d.b1 + rho * (2.0f * d.b2 + rho * 3.0f * d.b3),
                  2.0f * d.b2 + rho * 6.0f * d.b3);
    float f = a.x / b.x, slope = (a.y - f * b.y) / b.x, curvature = (a.z - 2.0f * slope * b.y - f * b.z) / b.x;
    return given_rho <= d.max_rho ? vec3(f, slope, curvature) : vec3(f, 0.0f, 0.0f);
}

// D(w) and its Jacobian, which is symmetric: (f + 2 t.w) I + 2 f' w w' + 2 (w t' + t w').
struct DistortedPoint {
    vec2 point;
    float xx, xy, yy;
};

HOST_FN DistortedPoint distort(Distortion d, vec2 w) {
    vec2 t = d.tangential;
    float rho = w.x * w.x + w.y * w.y;
    vec3 f = radial_factor(d, rho);
    float stretch = f.x + 2.0f * (t.x * w.x + t.y * w.y);
    DistortedPoint result = {
        vec2(stretch * w.x + rho * t.x, stretch * w.y + rho * t.y), stretch + 2.0f * w.x * (f.y * w.x + 2.0f * t.x),
        2.0f * (f.y * w.x * w.y + w.x * t.y + t.x * w.y), stretch + 2.0f * w.y * (f.y * w.y + 2.0f * t.y)};
    return result;
}

// The w of a position in the picture, by Newton's method.
HOST_FN vec2 undistort(Intrinsics lens, vec2 pixel) {
    const int max_iterations = 20;
    const float tolerance = 1e-5f;  // the error after such a step is about its square
    vec2 goal = vec2((pixel.x - lens.principal.x) / lens.focal.x, (pixel.y - lens.principal.y) / lens.focal.y);
    vec2 w = goal;
    for (int i = 0; i < max_iterations; ++i) {
        DistortedPoint d = distort(lens.distortion, w);
        float det = d.xx * d.yy - d.xy * d.xy, x = goal.x - d.point.x, y = goal.y - d.point.y;
        if (!(det > 0.0f)) break;
        vec2 change = vec2((d.yy * x - d.xy * y) / det, (d.xx * y - d.xy * x) / det);
        w = vec2(w.x + change.x, w.y + change.y);
        if (change.x * change.x + change.y * change.y < tolerance * tolerance) break;
    }
    return w;
}
END_KERNEL_TYPES
#endif
