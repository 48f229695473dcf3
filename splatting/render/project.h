// Turns one set's splats into footprints (Zwicker et al. 2001; Kerbl et al. 2023).
//
// A splat is a unit Gaussian under the map Q diag(s). Near its mean the camera is linear, with the Jacobian J. If m and
// n are the rows of J Q diag(s), the covariance on the screen is
//
//   S = [m.m  m.n] + BLUR I,    and    det S = |m x n|^2 + BLUR (m.m + S_yy),
//       [m.n  n.n]
//
// in which nothing cancels.
//
// A team has a chunk of splats in a few views, and as many slots in each. It fills the first of them, in order, with
// those that can be seen.
#ifndef TRINE_SPLATTING_RENDER_PROJECT_H
#define TRINE_SPLATTING_RENDER_PROJECT_H

#include "splatting/render/footprint.h"
#include "splatting/render/harmonics.h"
#include "splatting/render/view.h"

BEGIN_KERNEL_TYPES
CONST int VIEWS_PER_TEAM = 8;

struct ProjectArgs {
    StoredSplats stored;
    PTR(PackedFootprint) footprints;  // [slot]. These five begin at this set's part of the first view
    PTR(uint) boxes;                  // [slot]
    PTR(uint) depths;                 // [slot], as keys
    PTR(uint) chunk_sizes;
    CONST_PTR(View) views;  // [view, set]
    vec2 principal;
    int width, height;
    float near_limit;
    int count;
    int degree, stored_degree;
    int antialiased;
    int view_count, set_count, chunks_per_view;
    int bin_side_bits, unused;
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
ARGUMENTS(ProjectArgs)

CONST float BLUR = 0.3f;                  // pixels^2
CONST float MARGIN = 0.15f;               // of the image. Beyond it, J is that of the margin's edge
CONST float LEAST_COVERAGE = 2.5e-5f;     // of det S, in the antialiased variant
CONST float SIGMAS_SQUARED = 11.083f;     // 2 ln 255: how far an opaque splat is seen
CONST float EXPONENT_SCALE = 0.8493218f;  // sqrt(log2(e) / 2)
CONST float WIDEST = 1e18f;               // pixels; the square must be finite

CONST int DEPTH_BITS = 32 - MOST_PARTED_BITS;

vec3 eye, right, down, forward;
int held_splat;  // whose shape and harmonics this lane has loaded. On a GPU it keeps one through all its views
uvec4 held_shape;

// The rows of J.
struct Jacobian {
    vec3 x, y;
};

FN Jacobian jacobian_at(vec2 centre, float depth) {
    float x = clamp(centre.x, -MARGIN * float(args.width), (1.0f + MARGIN) * float(args.width)) - args.principal.x;
    float y = clamp(centre.y, -MARGIN * float(args.height), (1.0f + MARGIN) * float(args.height)) - args.principal.y;
    Jacobian j = {(right - x * forward) / depth, (down - y * forward) / depth};
    return j;
}

// Along one axis of the screen, for a round splat whose size is in `stretch`.
FN bool may_reach(float centre, vec3 stretch, int pixels) {
    float gap = max(max(-centre, centre - float(pixels)), 0.0f), variance = dot(stretch, stretch) + BLUR;
    return gap * gap <= SIGMAS_SQUARED * variance && variance < WIDEST * WIDEST;
}

// v Q, for the rotation of a quaternion (axis, w) of any length.
FN vec3 unrotate(vec3 v, vec3 axis, float w) {
    vec3 turn = cross(v, axis);
    return v + (2.0f / (dot(axis, axis) + w * w)) * (w * turn + cross(turn, axis));
}

// Fills in the ellipse, and returns the opacity.
FN float flatten(uvec4 shape, float size, Jacobian j, REF(Footprint) f) {
    vec2 scales_xy = unpack_halves(shape.z), z_opacity = unpack_halves(shape.w);
    vec3 scales = size * vec3(scales_xy.x, scales_xy.y, z_opacity.x);
    vec3 axis = vec3(low_short(shape.x), high_short(shape.x), low_short(shape.y));
    vec3 m = scales * unrotate(j.x, axis, high_short(shape.y));
    vec3 n = scales * unrotate(j.y, axis, high_short(shape.y));

    float per_y = inversesqrt(dot(n, n) + BLUR);
    vec3 area = cross(m, per_y * n);
    float sharp = dot(area, area), blurred = sharp + BLUR * (dot(m, m) * per_y * per_y + 1.0f);  // det S / S_yy
    f.across = EXPONENT_SCALE * inversesqrt(blurred);
    f.down = EXPONENT_SCALE * per_y;
    f.shear = dot(m, per_y * n) * per_y;
    return args.antialiased != 0 ? z_opacity.y * sqrt(max(sharp / blurred, LEAST_COVERAGE)) : z_opacity.y;
}

// The pixels, of `count`, whose centres are from low to high.
FN Slice slice_of(float low, float high, int count) {
    Slice pixels = {int(clamp(ceil(low - 0.5f), 0.0f, float(count))),
                    int(clamp(floor(high + 0.5f), 0.0f, float(count)))};
    return pixels;
}

// Whether the splat can be seen. Every test fails for a NaN.
FN bool project(int splat, REF(Footprint) f, REF(uint) box) {
    vec4 sphere = args.stored.spheres.at[splat];
    vec3 offset = vec3(sphere) - eye;
    f.depth = dot(offset, forward);
    if (!(f.depth > args.near_limit && sphere.w >= 0.0f)) return false;
    f.centre = vec2(dot(offset, right) / f.depth + args.principal.x, dot(offset, down) / f.depth + args.principal.y);
    Jacobian j = jacobian_at(f.centre, f.depth);
    if (!may_reach(f.centre.x, sphere.w * j.x, args.width) || !may_reach(f.centre.y, sphere.w * j.y, args.height))
        return false;

    if (held_splat != splat) {
        held_splat = splat;
        held_shape = args.stored.shapes.at[splat];
        load_harmonics(args.stored, splat, args.stored_degree, args.degree);
    }
    float opacity = flatten(held_shape, sphere.w, j, f);
    f.colour = clamp(sum_harmonics(normalize(offset), args.degree, 0.5f), vec3(0.0f), vec3(LARGEST_HALF));
    f.peak = log2(opacity);
    if (!(f.peak > FAINTEST)) return false;

    Outline outline = outline_of(f);
    Slice xs = slice_of(f.centre.x - reach_of(outline), f.centre.x + reach_of(outline), args.width);
    Slice ys = slice_of(f.centre.y - outline.height, f.centre.y + outline.height, args.height);
    box = pack_box(xs, ys, args.bin_side_bits);
    return xs.first < xs.end && ys.first < ys.end;
}

// The bits of positive floats sort as they do. Counted from the near limit, 28 of them reach 2^32 times as far. The
// other four part the views.
FN uint key_of(float depth, int view) {
    if (args.view_count == 1) return uint(floatBitsToInt(depth));
    int steps = min(floatBitsToInt(depth) - floatBitsToInt(args.near_limit), (1 << DEPTH_BITS) - 1);
    return uint(view) << DEPTH_BITS | uint(steps);
}

FN void take_view(View view) {
    eye = vec3(view.right.w, view.down.w, view.forward.w);
    right = vec3(view.right);
    down = vec3(view.down);
    forward = vec3(view.forward);
}

FN void project_chunk(int own_chunk, int view) {
    int chunk = view * args.chunks_per_view + own_chunk, size = 0;
    take_view(args.views.at[view * args.set_count]);
    FOR_ROUNDS(i, CHUNK) {
        int splat = own_chunk * CHUNK + i;
        Footprint f = {vec2(0.0f, 0.0f), 0.0f, 0.0f, 0.0f, 0.0f, vec3(0.0f), 0.0f};
        uint box = 0u;
        bool seen = splat < args.count && project(splat, f, box);
        int slot = chunk * CHUNK + team_append(int(seen), size);
        if (!seen) continue;
        store_footprint(args.footprints, slot, f);
        args.boxes.at[slot] = box;
        args.depths.at[slot] = key_of(f.depth, view);
    }
    if (lane() == 0) args.chunk_sizes.at[chunk] = uint(size);
}

// Neighbouring teams have the same splats, which the cache then holds for all views.
FN void run() {
    int groups = (args.view_count + VIEWS_PER_TEAM - 1) / VIEWS_PER_TEAM, first = team() % groups * VIEWS_PER_TEAM;
    held_splat = -1;
    held_shape = uvec4(0u, 0u, 0u, 0u);
    FOR_OWNED(k, MOST_WORDS) words[k] = 0u;
    FOR_RANGE(view, first, min(first + VIEWS_PER_TEAM, args.view_count)) project_chunk(team() / groups, view);
}
#endif
#endif
