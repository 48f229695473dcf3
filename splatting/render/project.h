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
    // The six pointers below start at this set's part of the first view.
    PTR(PackedFootprint) footprints;  // [slot]
    PTR(vec4) planes;                 // [slot], if has_planes. See ray_depth.h
    PTR(uint) rects;                  // [slot], packed BinRects
    PTR(uint) depth_keys;             // [slot]
    PTR(uint) chunk_sizes;            // [view, chunk]: how many of its splats are visible
    CONST_PTR(View) views;            // [view, set]
    Intrinsics lens;
    int count;
    int degree, stored_degree;  // of the spherical harmonics: as evaluated, and as packed
    PixelFilter pixel_filter;
    int has_planes;
    int view_count, set_count, chunks_per_view;
    int bin_side_bits;  // log2 of a bin's side in pixels
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
LARGE_ARGUMENTS(ProjectArgs)

CONST int DEPTH_BITS = 32 - MAX_VIEW_BITS;

CONST float MIN_THICKNESS = 0.03f;  // pixels

vec3 eye, right, down, forward, gain;  // the View that is being projected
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

FN vec3 relative_scales(uvec4 shape) {
    vec2 xy = unpack_halves(shape.z);
    return vec3(xy.x, xy.y, unpack_halves(shape.w).x);
}

FN vec3 rotation_axis(uvec4 shape) { return vec3(low_short(shape.x), high_short(shape.x), low_short(shape.y)); }

// Fills in the footprint's conic, and returns its opacity.
FN float project_covariance(uvec4 shape, float size, Jacobian j, REF(Footprint) f) {
    vec3 scales = size * relative_scales(shape);
    vec3 m = scales * times_rotation(j.x, rotation_axis(shape), high_short(shape.y));
    vec3 n = scales * times_rotation(j.y, rotation_axis(shape), high_short(shape.y));
    float det_ratio = set_conic(m, n, args.pixel_filter.variance, f), opacity = unpack_halves(shape.w).y;
    if (args.pixel_filter.dilation == args.pixel_filter.variance) return opacity;
    return opacity * opacity_compensation(det_ratio + dilated_det_ratio(m, n, args.pixel_filter.dilation, f));
}

// The plane of ray_depth.h, whose normal is Q diag(s)^-2 Q' times the direction to the mean. Each scale first grows to
// a fraction of a pixel, so that a splat which is seen edge on gives the pixels beside it depths near its own.
FN vec4 peak_plane(vec4 sphere, uvec4 shape, float depth) {
    const float min_variance = 1e-12f;
    vec3 offset = vec3(sphere) - eye, axis = rotation_axis(shape);
    float thickness = MIN_THICKNESS * length(offset) / args.lens.focal.x, unit = max(sphere.w, thickness);
    vec3 scales = (sphere.w / unit) * relative_scales(shape);
    vec3 variances = scales * scales + vec3(max(thickness / unit * (thickness / unit), min_variance));
    vec3 ray = times_rotation(normalize(offset), axis, high_short(shape.y));
    vec3 normal =
        times_rotation(vec3(ray.x / variances.x, ray.y / variances.y, ray.z / variances.z), -axis, high_short(shape.y));
    vec3 in_camera =
        vec3(dot(normal, right) / args.lens.focal.x, dot(normal, down) / args.lens.focal.y, dot(normal, forward));
    return vec4(in_camera / (dot(normal, offset) * dot(forward, forward)), 1.0f / depth);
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
    f.colour = clamp(gain * evaluate_sh(normalize(offset), args.degree, 0.5f), vec3(0.0f), vec3(LARGEST_HALF));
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
    gain = vec3(view.look);
}

FN void project_chunk(int chunk_in_set, int view) {
    int chunk = view * args.chunks_per_view + chunk_in_set, size = 0;
    View seen = args.views.at[view * args.set_count];
    load_view(seen);
    FOR_ROUNDS(i, CHUNK) {
        int splat = chunk_in_set * CHUNK + i;
        Footprint f = {vec2(0.0f, 0.0f), 0.0f, 0.0f, 0.0f, 0.0f, vec3(0.0f), 0.0f};
        uint rect = 0u;
        bool visible = seen.look.w != 0.0f && splat < args.count && project(splat, f, rect);
        int slot = chunk * CHUNK + team_append(int(visible), size);
        if (!visible) continue;
        store_footprint(args.footprints, slot, f);
        if (args.has_planes != 0)
            args.planes.at[slot] = peak_plane(args.arrays.spheres.at[splat], cached_shape, f.depth);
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
