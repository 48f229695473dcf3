// Projects a point in a camera's frame through its lens, with the Jacobian. intrinsics.h has the model.
#ifndef TRINE_SPLATTING_RENDER_LENS_H
#define TRINE_SPLATTING_RENDER_LENS_H

#include "splatting/intrinsics.h"

#ifdef KERNEL_BODY
// The rows of the Jacobian of a position in the picture with respect to a point.
struct Jacobian {
    vec3 x, y;
};

struct ProjectedPoint {
    vec2 point;
    Jacobian jacobian;
};

// A fisheye may see behind itself, so its depth is the distance from the eye.
FN float depth_of(Intrinsics lens, vec3 p) { return lens.model == LENS_FISHEYE ? length(p) : p.z; }

// A fisheye has w = h (x, y), where h(s, z) = atan2(sqrt(s), z) / sqrt(s) and s = x^2 + y^2. For a unit vector this
// returns h and its first two derivatives by s; dh/dz is then -1. Near the axis they come from the series of atan.
FN vec3 equidistant_factor(vec3 d) {
    const int terms = 8;
    const float series_limit = 0.1f;  // of s / z^2
    float s = d.x * d.x + d.y * d.y, zz = d.z * d.z;
    if (d.z > 0.0f && s < series_limit * zz) {
        vec3 sum = vec3(0.0f);
        UNROLL for (int k = terms - 1; k >= 0; --k) {
            sum = (s / zz) * sum + vec3((k % 2 == 0 ? 1.0f : -1.0f) / float(2 * k + 1), sum.x, 2.0f * sum.y);
        }
        return vec3(sum.x, sum.y / zz, sum.z / (zz * zz)) / d.z;
    }
    float h = atan(sqrt(s), d.z) * inversesqrt(s), slope = (d.z - h) / (2.0f * s);
    return vec3(h, slope, -(d.z + 3.0f * slope) / (2.0f * s));
}

// w, the normalised image coordinates. A perspective's Jacobian is taken at the nearest w within the guard band.
FN ProjectedPoint normalised_point(Intrinsics lens, vec3 p) {
    if (lens.model == LENS_FISHEYE) {
        vec3 d = normalize(p), h = equidistant_factor(d);
        vec3 h_gradient = vec3(2.0f * h.y * d.x, 2.0f * h.y * d.y, -1.0f);
        ProjectedPoint w = {vec2(h.x * d.x, h.x * d.y),
                            {(vec3(h.x, 0.0f, 0.0f) + d.x * h_gradient) / length(p),
                             (vec3(0.0f, h.x, 0.0f) + d.y * h_gradient) / length(p)}};
        return w;
    }
    float u = p.x / p.z, v = p.y / p.z;
    ProjectedPoint w = {vec2(u, v),
                        {vec3(1.0f, 0.0f, -clamp(u, lens.guard_low.x, lens.guard_high.x)) / p.z,
                         vec3(0.0f, 1.0f, -clamp(v, lens.guard_low.y, lens.guard_high.y)) / p.z}};
    return w;
}

// Whether the point is beyond the near plane, and where the model is invertible. That excludes the axis behind a
// fisheye, and angles so wide that the tangential term rivals the radial one.
FN bool is_in_front(Intrinsics lens, vec3 p) {
    const float min_cosine = -0.95f, max_tangential = 0.1f;
    float depth = depth_of(lens, p);
    vec2 t = lens.distortion.tangential;
    return depth > lens.near_plane && p.z > min_cosine * depth &&
           (t.x * t.x + t.y * t.y) * (p.x * p.x + p.y * p.y) <= max_tangential * max_tangential * depth * depth;
}

// In pixels, for a point that is in front.
FN ProjectedPoint project_point(Intrinsics lens, vec3 p) {
    ProjectedPoint w = normalised_point(lens, p);
    DistortedPoint d = distort(lens.distortion, w.point);
    ProjectedPoint pixel = {
        vec2(lens.focal.x * d.point.x + lens.principal.x, lens.focal.y * d.point.y + lens.principal.y),
        {lens.focal.x * (d.xx * w.jacobian.x + d.xy * w.jacobian.y),
         lens.focal.y * (d.xy * w.jacobian.x + d.yy * w.jacobian.y)}};
    return pixel;
}
#endif
#endif
