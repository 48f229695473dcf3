// Frustum culling and EWA projection (ewa.h) of one set's splats to footprints. A build with DISTORTED serves any lens,
// and one without it only pinholes.
//
// A team projects one chunk of splats in a few views. In each view it compacts the visible ones into the chunk's first
// slots, and keeps their order.
#ifndef TRINE_SPLATTING_RENDER_PROJECT_H
#define TRINE_SPLATTING_RENDER_PROJECT_H

#include "splatting/render/ewa.h"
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
    Intrinsics lens;
    int count;
    int degree, stored_degree;  // of the spherical harmonics: as evaluated, and as packed
    int antialiased;
    int view_count, set_count, chunks_per_view;
    int bin_side_bits;  // log2 of a bin's side in pixels
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
LARGE_ARGUMENTS(ProjectArgs)

CONST int DEPTH_BITS = 32 - MAX_VIEW_BITS;

vec3 eye, right, down, forward;  // the View that is being projected
// The splat whose shape and SH coefficients this lane has loaded. On a GPU a lane has one splat for all its views.
int cached_splat;
uvec4 cached_shape;

#ifdef DISTORTED
// Fills in the footprint's centre and depth and the Jacobian, and returns whether the mean is in front of the camera.
FN bool project_mean(vec3 offset, REF(Footprint) f, REF(Jacobian) j) {
    mat3 axes = mat3(right / args.lens.focal.x, down / args.lens.focal.y, forward);
    if (!is_in_front(args.lens, offset * axes)) return false;
    ProjectedPoint pixel = project_point(args.lens, offset * axes);
    f.centre = pixel.point;
    f.depth = depth_of(args.lens, offset * axes);
    j.x = axes * pixel.jacobian.x;
    j.y = axes * pixel.jacobian.y;
    return true;
}
#else
FN float within_guard_band(float centre, int pixels) {
    return clamp(centre, -GUARD_BAND * float(pixels), (1.0f + GUARD_BAND) * float(pixels));
}

FN bool project_mean(vec3 offset, REF(Footprint) f, REF(Jacobian) j) {
    vec2 principal = args.lens.principal;
    f.depth = dot(offset, forward);
    if (!(f.depth > args.lens.near_plane)) return false;
    f.centre = vec2(dot(offset, right) / f.depth + principal.x, dot(offset, down) / f.depth + principal.y);
    j.x = (right - (within_guard_band(f.centre.x, args.lens.width) - principal.x) * forward) / f.depth;
    j.y = (down - (within_guard_band(f.centre.y, args.lens.height) - principal.y) * forward) / f.depth;
    return true;
}
#endif

// Fills in the footprint's conic, and returns its opacity.
FN float project_covariance(uvec4 shape, float size, Jacobian j, REF(Footprint) f) {
    vec2 scales_xy = unpack_halves(shape.z), z_opacity = unpack_halves(shape.w);
    vec3 scales = size * vec3(scales_xy.x, scales_xy.y, z_opacity.x);
    vec3 axis = vec3(low_short(shape.x), high_short(shape.x), low_short(shape.y));
    vec3 m = scales * times_rotation(j.x, axis, high_short(shape.y));
    vec3 n = scales * times_rotation(j.y, axis, high_short(shape.y));
    float det_ratio = set_conic(m, n, f);
    return args.antialiased != 0 ? z_opacity.y * opacity_compensation(det_ratio) : z_opacity.y;
}

// Returns whether the splat is visible. The tests are written so that a NaN culls it.
FN bool project(int splat, REF(Footprint) f, REF(uint) rect) {
    vec4 sphere = args.arrays.spheres.at[splat];
    vec3 offset = vec3(sphere) - eye;
    Jacobian j = {vec3(0.0f), vec3(0.0f)};
    if (!(sphere.w >= 0.0f) || !project_mean(offset, f, j)) return false;
    if (!may_reach_image(f.centre.x, sphere.w * j.x, args.lens.width) ||
        !may_reach_image(f.centre.y, sphere.w * j.y, args.lens.height))
        return false;

    if (cached_splat != splat) {
        cached_splat = splat;
        cached_shape = args.arrays.shapes.at[splat];
        load_sh(args.arrays, splat, args.stored_degree, args.degree);
    }
    float opacity = project_covariance(cached_shape, sphere.w, j, f);
    f.colour = clamp(evaluate_sh(normalize(offset), args.degree, 0.5f), vec3(0.0f), vec3(LARGEST_HALF));
    f.log2_opacity = log2(opacity);
    return find_rect(f, args.lens.width, args.lens.height, args.bin_side_bits, rect);
}

// The bits of positive floats sort as the floats do. With several views, the top four bits are the low bits of the
// view's number. The other 28 are the depth's distance from the near plane in ULPs, which saturates at 2^32 times
// the near plane's depth.
FN uint depth_key(float depth, int view) {
    if (args.view_count == 1) return uint(floatBitsToInt(depth));
    int steps = min(floatBitsToInt(depth) - floatBitsToInt(args.lens.near_plane), (1 << DEPTH_BITS) - 1);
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
