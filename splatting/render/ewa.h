// The EWA projection of a splat's covariance to its footprint (Zwicker et al. 2001; Kerbl et al. 2023).
//
// A splat has the covariance Q diag(s)^2 Q', for its rotation Q and its scales s. Near its mean the camera is taken to
// be affine, with the 2 x 3 Jacobian J, which here includes the view's rotation. If m and n are the rows of J Q
// diag(s), the covariance on the screen, after the low-pass filter, is
//
//   S = [m.m  m.n] + LOW_PASS I,    and    det S = |m x n|^2 + LOW_PASS (m.m + S_yy),
//       [m.n  n.n]
//
// in which nothing cancels. The footprint's factor of the conic S^-1 is then, with k = sqrt(log2(e) / 2),
//
//   scale_x = k sqrt(S_yy / det S),    scale_y = k / sqrt(S_yy),    shear = S_xy / S_yy.
//
// The antialiased variant compensates for the filter: it multiplies the opacity by sqrt(|m x n|^2 / det S). In general
// a part d of the filter's variance is left uncompensated, as a dilation, and d (m.m + n.n + d) is added to |m x n|^2.
#ifndef TRINE_SPLATTING_RENDER_EWA_H
#define TRINE_SPLATTING_RENDER_EWA_H

#include "splatting/render/bins.h"
#include "splatting/render/lens.h"

BEGIN_KERNEL_TYPES
CONST float LOW_PASS = 0.3f;  // the variance of the screen-space filter with which splats are trained, in pixels^2

struct PixelFilter {
    float variance;  // pixels^2, and at most LOW_PASS
    float dilation;  // the part of that for which the opacity is not compensated
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
CONST float MIN_DET_RATIO = 2.5e-5f;      // the floor on |m x n|^2 / det S
CONST float SIGMAS_SQUARED = 11.083f;     // 2 ln 255: the squared Mahalanobis distance at which alpha 1 falls to 1/255
CONST float EXPONENT_SCALE = 0.8493218f;  // k
CONST float MAX_SIGMA = 1e18f;            // pixels; its square must be finite

// Frustum culling of the bounding sphere, along one axis of the screen. `scaled_row` is J's row times the splat's
// largest standard deviation.
FN bool may_reach_image(float centre, vec3 scaled_row, int pixels) {
    float gap = max(max(-centre, centre - float(pixels)), 0.0f), variance = dot(scaled_row, scaled_row) + LOW_PASS;
    return gap * gap <= SIGMAS_SQUARED * variance && variance < MAX_SIGMA * MAX_SIGMA;
}

// The row vector v times Q, for a quaternion (axis, w) of any length.
FN vec3 times_rotation(vec3 v, vec3 axis, float w) {
    vec3 turn = cross(v, axis);
    return v + (2.0f / (dot(axis, axis) + w * w)) * (w * turn + cross(turn, axis));
}

// Fills in the footprint's conic, and returns |m x n|^2 / det S.
FN float set_conic(vec3 m, vec3 n, float low_pass, REF(Footprint) f) {
    float inv_sigma_y = inversesqrt(dot(n, n) + low_pass);
    vec3 area = cross(m, inv_sigma_y * n);
    // The determinant before and after the filter, each over S_yy.
    float det = dot(area, area), filtered_det = det + low_pass * (dot(m, m) * inv_sigma_y * inv_sigma_y + 1.0f);
    f.scale_x = EXPONENT_SCALE * inversesqrt(filtered_det);
    f.scale_y = EXPONENT_SCALE * inv_sigma_y;
    f.shear = dot(m, inv_sigma_y * n) * inv_sigma_y;
    return det / filtered_det;
}

// What a dilation adds to the result of set_conic.
FN float dilated_det_ratio(vec3 m, vec3 n, float dilation, Footprint f) {
    float inv_root_det = f.scale_x * f.scale_y / (EXPONENT_SCALE * EXPONENT_SCALE);
    return dilation * (dot(m, m) + dot(n, n) + dilation) * inv_root_det * inv_root_det;
}

FN float opacity_compensation(float det_ratio) { return sqrt(max(det_ratio, MIN_DET_RATIO)); }

// The pixels whose centres are in [low, high], along an axis of `count` pixels.
FN Slice pixels_between(float low, float high, int count) {
    Slice pixels = {int(clamp(ceil(low - 0.5f), 0.0f, float(count))),
                    int(clamp(floor(high + 0.5f), 0.0f, float(count)))};
    return pixels;
}

// Finds the footprint's packed BinRect, and returns whether it covers any pixel. A NaN opacity covers none.
FN bool find_rect(Footprint f, int width, int height, int bin_side_bits, REF(uint) rect) {
    if (!(f.log2_opacity > LOG2_MIN_ALPHA)) return false;
    Ellipse ellipse = ellipse_of(f);
    Slice xs = pixels_between(f.centre.x - half_width_of(ellipse), f.centre.x + half_width_of(ellipse), width);
    Slice ys = pixels_between(f.centre.y - ellipse.half_height, f.centre.y + ellipse.half_height, height);
    rect = pack_rect(xs, ys, bin_side_bits);
    return xs.first < xs.end && ys.first < ys.end;
}
#endif
#endif
