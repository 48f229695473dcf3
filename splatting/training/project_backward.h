// The backward pass of the projection: from a footprint's sums (footprint_sums.h) to its splat's gradients, which it
// adds up over a batch of views.
//
// Let W = [scale_x, -scale_x shear; 0, scale_y], which takes a pixel's offset to (u, v), and c = 2 ln 2, so that the
// conic is c W' W. Let A have the rows m and n of ewa.h, B = W A the rows a and b, and M be the matrix of e's second
// moments. Then
//
//   dL / d centre = c W' (sum of e u, sum of e v),    dL / dA = W' dL / dB,    dL / dB = c^2 M B.
//
// The antialiasing's factor is c |a x b|. Its logarithm adds (sum of e) (d ln|a x b| / dB - c B) to dL / dB.
#ifndef TRINE_SPLATTING_TRAINING_PROJECT_BACKWARD_H
#define TRINE_SPLATTING_TRAINING_PROJECT_BACKWARD_H

#include "splatting/training/footprint_sums.h"
#include "splatting/training/lens_backward.h"
#include "splatting/training/projection.h"

BEGIN_KERNEL_TYPES
// What the passes over a batch of views have left for one set of splats.
struct ViewRecords {
    CONST_PTR(PosedCamera) cameras;
    CONST_PTR(int) photos;   // [view]: an index into `cameras`
    CONST_PTR(int) records;  // [view, splat]; see projection.h
    PTR(int64) sums;         // [view, slot, FOOTPRINT_SUMS]
    int count, unused;
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
#include "compute/kernels/rotations.h"

CONST float CONIC_SCALE = 1.38629436f;  // c

// The gradients of the splat that this lane is working on. Those of the scales and the opacity are by their values.
Geometry gradient;
vec4 sh_gradient[SH_QUADS];
float centre_gradient;  // the length of that by its footprint's centre, in widths of the picture

float sums[FOOTPRINT_SUMS];

// Loads a footprint's sums, and clears them for the next step. Returns false if all are 0, as a hidden footprint's are.
FN bool take_sums(PTR(int64) totals, int slot, float scale) {
    bool any_sum = false;
    FOR_OWNED(j, FOOTPRINT_SUMS) {
        float sum = from_fixed_point(totals.at[slot * FOOTPRINT_SUMS + j]);
        sums[j] = scale * sum;
        any_sum = any_sum || sum != 0.0f;
    }
    if (!any_sum) return false;
    FOR_OWNED(j, FOOTPRINT_SUMS) totals.at[slot * FOOTPRINT_SUMS + j] = int64(0);
    return true;
}

// Returns the gradients with respect to the centre, and to m and n.
FN ProjectedPoint conic_backward(vec3 m, vec3 n, bool antialiased) {
    Footprint f = {vec2(0.0f, 0.0f), 0.0f, 0.0f, 0.0f, 0.0f, vec3(0.0f), 0.0f};
    float det_ratio = set_conic(m, n, LOW_PASS, f);
    vec3 a = f.scale_x * (m - f.shear * n), b = f.scale_y * n;
    vec3 da = CONIC_SCALE * CONIC_SCALE * (sums[SUM_UU] * a + sums[SUM_UV] * b);
    vec3 db = CONIC_SCALE * CONIC_SCALE * (sums[SUM_UV] * a + sums[SUM_VV] * b);
    if (antialiased && det_ratio > MIN_DET_RATIO) {
        vec3 normal = cross(a, b) / squared(cross(a, b));
        da += sums[SUM_E] * (cross(b, normal) - CONIC_SCALE * a);
        db += sums[SUM_E] * (cross(normal, a) - CONIC_SCALE * b);
    }
    float du = CONIC_SCALE * f.scale_x * sums[SUM_U], dv = CONIC_SCALE * f.scale_y * sums[SUM_V];
    ProjectedPoint result = {vec2(du, dv - f.shear * du), {f.scale_x * da, f.scale_y * db - f.shear * f.scale_x * da}};
    return result;
}

// A small rotation r in the splat's frame changes a row p of J Q by p x r, and the quaternion q by q (r / 2, 0).
FN void geometry_backward(Geometry g, PosedCamera camera, bool antialiased) {
    mat3 axes = axes_of(camera.view);
    vec3 point = (g.mean - eye_of(camera.view)) * axes;
    Jacobian rows = in_splat_frame(project_point(camera.lens, point).jacobian, camera.view, g.rotation);
    ProjectedPoint d = conic_backward(g.scales * rows.x, g.scales * rows.y, antialiased);
    vec3 dx = g.scales * d.jacobian.x, dy = g.scales * d.jacobian.y, turn = cross(dx, rows.x) + cross(dy, rows.y);
    centre_gradient += sqrt(d.point.x * d.point.x + d.point.y * d.point.y) * float(camera.lens.width);
    gradient.opacity += sums[SUM_E] / g.opacity;
    gradient.scales += d.jacobian.x * rows.x + d.jacobian.y * rows.y;
    gradient.rotation =
        gradient.rotation + (2.0f / dot(g.rotation, g.rotation)) * multiply(g.rotation, vec4(turn, 0.0f));

    d.jacobian.x = times_rotation(dx, -vec3(g.rotation), g.rotation.w) * axes;
    d.jacobian.y = times_rotation(dy, -vec3(g.rotation), g.rotation.w) * axes;
    gradient.mean += axes * project_point_backward(camera.lens, point, d);
}

FN void colour_backward(ParameterSet set, int splat, vec3 offset, int clamped) {
    vec3 d = normalize(offset), of_direction = vec3(0.0f);
    vec3 g = vec3((clamped & 1) != 0 ? 0.0f : sums[SUM_COLOUR], (clamped & 2) != 0 ? 0.0f : sums[SUM_COLOUR + 1],
                  (clamped & 4) != 0 ? 0.0f : sums[SUM_COLOUR + 2]);
    UNROLL for (int quad = 0; quad < CHANNEL_QUADS; ++quad) {
        if (quad >= channel_quads(set.degree)) continue;
        vec4 basis = harmonics_of_quad(set.degree, quad, d), of_basis = zero_quad();
        UNROLL for (int channel = 0; channel < 3; ++channel) {
            sh_gradient[channel * CHANNEL_QUADS + quad] =
                sh_gradient[channel * CHANNEL_QUADS + quad] + g[channel] * basis;
            of_basis = of_basis + g[channel] * coefficients_of(set, splat, channel, quad);
        }
        of_direction += of_basis.x * sh_basis_gradient(4 * quad, d);
        if (4 * quad + 1 >= (set.degree + 1) * (set.degree + 1))
            continue;  // a degree ends with a quad, or with its first
        of_direction += of_basis.y * sh_basis_gradient(4 * quad + 1, d) +
                        of_basis.z * sh_basis_gradient(4 * quad + 2, d) +
                        of_basis.w * sh_basis_gradient(4 * quad + 3, d);
    }
    gradient.mean += (of_direction - dot(of_direction, d) * d) / length(offset);
}

// Fills the three gradients above, and returns whether any view saw the splat.
FN bool project_backward(ParameterSet set, ViewRecords views, int splat, Geometry g) {
    Geometry none = {vec3(0.0f), vec3(0.0f), zero_quad(), 0.0f};
    gradient = none;
    centre_gradient = 0.0f;
    FOR_OWNED(quad, SH_QUADS) sh_gradient[quad] = zero_quad();
    bool seen = false;
    FOR_RANGE(view, 0, views.count) {
        int record = views.records.at[view * set.slots + splat];
        if (record == NOT_VISIBLE) continue;
        PosedCamera camera = views.cameras.at[views.photos.at[view]];
        int slot = view * set.slots + splat / CHUNK * CHUNK + record % FIRST_CLAMP_BIT;
        if (!take_sums(views.sums, slot, camera.gradient_scale)) continue;
        geometry_backward(g, camera, set.antialiased != 0);
        colour_backward(set, splat, g.mean - eye_of(camera.view), record / FIRST_CLAMP_BIT);
        seen = true;
    }
    return seen;
}
#endif
#endif
