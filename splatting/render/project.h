// Frustum culling and EWA projection of one set's splats to footprints (Zwicker et al. 2001; Kerbl et al. 2023).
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
// The antialiased variant compensates for the filter: it multiplies the opacity by sqrt(|m x n|^2 / det S).
//
// A team projects one chunk of splats in a few views. In each view it compacts the visible ones into the chunk's first
// slots, and keeps their order.
#ifndef TRINE_SPLATTING_RENDER_PROJECT_H
#define TRINE_SPLATTING_RENDER_PROJECT_H

#include "splatting/render/bins.h"
#include "splatting/render/spherical_harmonics.h"
#include "splatting/render/view.h"

BEGIN_KERNEL_TYPES
CONST int VIEWS_PER_TEAM = 8;

struct ProjectArgs {
    PackedSplats arrays;
    // The five pointers below start at this set's part of the first view.
    PTR(PackedFootprint) footprints;  // [slot]
    PTR(uint) rects;                  // [slot], packed BinRects
    PTR(uint) depth_keys;             // [slot]
    PTR(uint) chunk_sizes;            // [view, chunk]: how many of its splats are visible
    CONST_PTR(View) views;            // [view, set]
    vec2 principal;                   // the principal point (cx, cy), in pixels
    int width, height;
    float near_plane;
    int count;
    int degree, stored_degree;  // of the spherical harmonics: as evaluated, and as packed
    int antialiased;
    int view_count, set_count, chunks_per_view;
    int bin_side_bits, unused;  // log2 of a bin's side in pixels
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
ARGUMENTS(ProjectArgs)

CONST float LOW_PASS = 0.3f;              // the variance of the screen-space filter, in pixels^2
CONST float GUARD_BAND = 0.15f;           // J is evaluated at most this fraction of the image's size outside the image
CONST float MIN_DET_RATIO = 2.5e-5f;      // the floor on |m x n|^2 / det S
CONST float SIGMAS_SQUARED = 11.083f;     // 2 ln 255: the squared Mahalanobis distance at which alpha 1 falls to 1/255
CONST float EXPONENT_SCALE = 0.8493218f;  // k
CONST float MAX_SIGMA = 1e18f;            // pixels; its square must be finite

CONST int DEPTH_BITS = 32 - MAX_VIEW_BITS;

vec3 eye, right, down, forward;  // the View that is being projected
// The splat whose shape and SH coefficients this lane has loaded. On a GPU a lane has one splat for all its views.
int cached_splat;
uvec4 cached_shape;

// The rows of J.
struct Jacobian {
    vec3 x, y;
};

FN Jacobian jacobian_at(vec2 centre, float depth) {
    float x =
        clamp(centre.x, -GUARD_BAND * float(args.width), (1.0f + GUARD_BAND) * float(args.width)) - args.principal.x;
    float y =
        clamp(centre.y, -GUARD_BAND * float(args.height), (1.0f + GUARD_BAND) * float(args.height)) - args.principal.y;
    Jacobian j = {(right - x * forward) / depth, (down - y * forward) / depth};
    return j;
}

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

// Fills in the footprint's conic, and returns its opacity. The equations are at the top of this file.
FN float project_covariance(uvec4 shape, float size, Jacobian j, REF(Footprint) f) {
    vec2 scales_xy = unpack_halves(shape.z), z_opacity = unpack_halves(shape.w);
    vec3 scales = size * vec3(scales_xy.x, scales_xy.y, z_opacity.x);
    vec3 axis = vec3(low_short(shape.x), high_short(shape.x), low_short(shape.y));
    vec3 m = scales * times_rotation(j.x, axis, high_short(shape.y));
    vec3 n = scales * times_rotation(j.y, axis, high_short(shape.y));

    float inv_sigma_y = inversesqrt(dot(n, n) + LOW_PASS);
    vec3 area = cross(m, inv_sigma_y * n);
    // The determinant before and after the filter, each over S_yy.
    float det = dot(area, area), filtered_det = det + LOW_PASS * (dot(m, m) * inv_sigma_y * inv_sigma_y + 1.0f);
    f.scale_x = EXPONENT_SCALE * inversesqrt(filtered_det);
    f.scale_y = EXPONENT_SCALE * inv_sigma_y;
    f.shear = dot(m, inv_sigma_y * n) * inv_sigma_y;
    return args.antialiased != 0 ? z_opacity.y * sqrt(max(det / filtered_det, MIN_DET_RATIO)) : z_opacity.y;
}

// The pixels whose centres are in [low, high], along an axis of `count` pixels.
FN Slice pixels_between(float low, float high, int count) {
    Slice pixels = {int(clamp(ceil(low - 0.5f), 0.0f, float(count))),
                    int(clamp(floor(high + 0.5f), 0.0f, float(count)))};
    return pixels;
}

// Returns whether the splat is visible. The tests are written so that a NaN culls it.
FN bool project(int splat, REF(Footprint) f, REF(uint) rect) {
    vec4 sphere = args.arrays.spheres.at[splat];
    vec3 offset = vec3(sphere) - eye;
    f.depth = dot(offset, forward);
    if (!(f.depth > args.near_plane && sphere.w >= 0.0f)) return false;
    f.centre = vec2(dot(offset, right) / f.depth + args.principal.x, dot(offset, down) / f.depth + args.principal.y);
    Jacobian j = jacobian_at(f.centre, f.depth);
    if (!may_reach_image(f.centre.x, sphere.w * j.x, args.width) ||
        !may_reach_image(f.centre.y, sphere.w * j.y, args.height))
        return false;

    if (cached_splat != splat) {
        cached_splat = splat;
        cached_shape = args.arrays.shapes.at[splat];
        load_sh(args.arrays, splat, args.stored_degree, args.degree);
    }
    float opacity = project_covariance(cached_shape, sphere.w, j, f);
    f.colour = clamp(evaluate_sh(normalize(offset), args.degree, 0.5f), vec3(0.0f), vec3(LARGEST_HALF));
    f.log2_opacity = log2(opacity);
    if (!(f.log2_opacity > LOG2_MIN_ALPHA)) return false;

    Ellipse ellipse = ellipse_of(f);
    Slice xs = pixels_between(f.centre.x - half_width_of(ellipse), f.centre.x + half_width_of(ellipse), args.width);
    Slice ys = pixels_between(f.centre.y - ellipse.half_height, f.centre.y + ellipse.half_height, args.height);
    rect = pack_rect(xs, ys, args.bin_side_bits);
    return xs.first < xs.end && ys.first < ys.end;
}

// The bits of positive floats sort as the floats do. With several views, the top four bits are the low bits of the
// view's number. The other 28 are the depth's distance from the near plane in ULPs, which saturates at 2^32 times
// the near plane's depth.
FN uint depth_key(float depth, int view) {
    if (args.view_count == 1) return uint(floatBitsToInt(depth));
    int steps = min(floatBitsToInt(depth) - floatBitsToInt(args.near_plane), (1 << DEPTH_BITS) - 1);
    return uint(view) << DEPTH_BITS | uint(steps);
}

FN void load_view(View view) {
    eye = vec3(view.right.w, view.down.w, view.forward.w);
    right = vec3(view.right);
    down = vec3(view.down);
    forward = vec3(view.forward);
}

FN void project_chunk(int chunk_in_set, int view) {
    int chunk = view * args.chunks_per_view + chunk_in_set, size = 0;
    load_view(args.views.at[view * args.set_count]);
    FOR_ROUNDS(i, CHUNK) {
        int splat = chunk_in_set * CHUNK + i;
        Footprint f = {vec2(0.0f, 0.0f), 0.0f, 0.0f, 0.0f, 0.0f, vec3(0.0f), 0.0f};
        uint rect = 0u;
        bool visible = splat < args.count && project(splat, f, rect);
        int slot = chunk * CHUNK + team_append(int(visible), size);
        if (!visible) continue;
        store_footprint(args.footprints, slot, f);
        args.rects.at[slot] = rect;
        args.depth_keys.at[slot] = depth_key(f.depth, view);
    }
    if (lane() == 0) args.chunk_sizes.at[chunk] = uint(size);
}

// Consecutive teams have the same chunk in different views, so the cache holds its splats for all of them.
FN void run() {
    int groups = (args.view_count + VIEWS_PER_TEAM - 1) / VIEWS_PER_TEAM, first = team() % groups * VIEWS_PER_TEAM;
    cached_splat = -1;
    cached_shape = uvec4(0u, 0u, 0u, 0u);
    FOR_OWNED(k, MAX_SH_WORDS) sh_words[k] = 0u;
    FOR_RANGE(view, first, min(first + VIEWS_PER_TEAM, args.view_count)) project_chunk(team() / groups, view);
}
#endif
#endif
