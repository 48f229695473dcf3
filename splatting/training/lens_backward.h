// The backward pass of render/lens.h. A footprint's shape depends on the Jacobian, which itself depends on the point,
// so this takes the lens's second derivatives. Each function is given the loss's gradients with respect to a
// ProjectedPoint, in a ProjectedPoint.
#ifndef TRINE_SPLATTING_TRAINING_LENS_BACKWARD_H
#define TRINE_SPLATTING_TRAINING_LENS_BACKWARD_H

#include "splatting/render/lens.h"

#ifdef KERNEL_BODY
// With w_i = h d_i, the Hessian of w_i times a vector g is  e_i (grad h . g) + g_i grad h + d_i (Hessian of h) g.
FN vec3 fisheye_backward(vec3 p, ProjectedPoint w, ProjectedPoint given) {
    vec3 d = normalize(p), h = equidistant_factor(d), gx = given.jacobian.x, gy = given.jacobian.y;
    vec3 h_gradient = vec3(2.0f * h.y * d.x, 2.0f * h.y * d.y, -1.0f), g = d.x * gx + d.y * gy;
    float s_change = 2.0f * (d.x * g.x + d.y * g.y), slope_change = h.z * s_change + g.z;
    vec3 hessian_g = vec3(2.0f * (h.y * g.x + d.x * slope_change), 2.0f * (h.y * g.y + d.y * slope_change),
                          s_change + 2.0f * d.z * g.z);
    vec3 second = vec3(dot(h_gradient, gx), dot(h_gradient, gy), 0.0f) + (gx.x + gy.y) * h_gradient + hessian_g;
    return given.point.x * w.jacobian.x + given.point.y * w.jacobian.y + second / dot(p, p);
}

// The Jacobian's rows are (1, 0, -u) / z and (0, 1, -v) / z, in which u and v are constant beyond the guard band.
FN vec3 perspective_backward(Intrinsics lens, vec3 p, ProjectedPoint w, ProjectedPoint given) {
    float u = w.point.x, v = w.point.y, du = given.point.x, dv = given.point.y;
    if (u > lens.guard_low.x && u < lens.guard_high.x) du -= given.jacobian.x.z / p.z;
    if (v > lens.guard_low.y && v < lens.guard_high.y) dv -= given.jacobian.y.z / p.z;
    float through_rows = dot(given.jacobian.x, w.jacobian.x) + dot(given.jacobian.y, w.jacobian.y);
    return vec3(du, dv, -(du * u + dv * v + through_rows)) / p.z;
}

// From the gradients for D(w) to those for w. If B is the loss's gradient with respect to D's Jacobian, and
// a = f' w + t, the second derivatives add  2 tr(B) a + 4 f'' (w' B w) w + 2 (B + B') a.
FN ProjectedPoint distortion_backward(Distortion distortion, ProjectedPoint w, ProjectedPoint given) {
    float u = w.point.x, v = w.point.y;
    DistortedPoint d = distort(distortion, w.point);
    vec3 f = radial_factor(distortion, u * u + v * v), gx = given.jacobian.x, gy = given.jacobian.y;
    vec2 a = vec2(f.y * u + distortion.tangential.x, f.y * v + distortion.tangential.y), g = given.point;
    float bxx = dot(gx, w.jacobian.x), byy = dot(gy, w.jacobian.y), bxy = dot(gx, w.jacobian.y) + dot(gy, w.jacobian.x);
    float radial = 4.0f * f.z * (bxx * u * u + bxy * u * v + byy * v * v);
    ProjectedPoint result = {vec2(d.xx * g.x + d.xy * g.y + radial * u + 2.0f * ((3.0f * bxx + byy) * a.x + bxy * a.y),
                                  d.xy * g.x + d.yy * g.y + radial * v + 2.0f * ((bxx + 3.0f * byy) * a.y + bxy * a.x)),
                             {d.xx * gx + d.xy * gy, d.xy * gx + d.yy * gy}};
    return result;
}

// Returns the gradient with respect to the point that `project_point` was given.
FN vec3 project_point_backward(Intrinsics lens, vec3 p, ProjectedPoint given) {
    ProjectedPoint w = normalised_point(lens, p);
    ProjectedPoint scaled = {vec2(lens.focal.x * given.point.x, lens.focal.y * given.point.y),
                             {lens.focal.x * given.jacobian.x, lens.focal.y * given.jacobian.y}};
    ProjectedPoint of_w = distortion_backward(lens.distortion, w, scaled);
    return lens.model == LENS_FISHEYE ? fisheye_backward(p, w, of_w) : perspective_backward(lens, p, w, of_w);
}
#endif
#endif
