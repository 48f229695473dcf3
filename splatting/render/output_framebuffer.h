// The blend's output for BatchRasteriser: composites over the surfaces that a framebuffer already holds.
//
// The depth test hides a splat in the pixels whose rays meet it behind the surface. Where the other splats take the
// transmittance below 1/2, their median (median_depth.h) gives the pixel its depth and its segmentation id.
#ifndef TRINE_SPLATTING_RENDER_OUTPUT_FRAMEBUFFER_H
#define TRINE_SPLATTING_RENDER_OUTPUT_FRAMEBUFFER_H

#include "splatting/framebuffer.h"
#include "splatting/render/median_depth.h"

BEGIN_KERNEL_TYPES
struct BlendOverArgs {
    BinnedSplats binned;
    RayDepthArgs rays;
    Framebuffer framebuffer;
    CONST_PTR(int) chunk_sets;  // [chunk of one view]: the number of its set
    int set_mask;               // the bits that those numbers need
    int first_segment;          // the segmentation id of set 0
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
LARGE_ARGUMENTS(BlendOverArgs)

CONST float NO_SURFACE = -3e38f;

float surface_inverse_depth[PIXELS];

FN void begin_pixel(int k, int index) {
    float depth = index >= 0 ? args.framebuffer.depth.at[index] : 0.0f;
    surface_inverse_depth[k] = depth > 0.0f ? 1.0f / depth : NO_SURFACE;
    begin_ray(k, args.rays.lens);
    begin_median(k);
}

FN bool needs_depth_test() {
    bool has_surface = false;
    FOR_OWNED(k, PIXELS) has_surface = has_surface || surface_inverse_depth[k] > 0.0f;
    return warp_ballot(has_surface) != 0u;
}

FN bool passes_depth_test(int i, int k) { return inverse_depth(batch_planes[i], k) >= surface_inverse_depth[k]; }

// A splat that reached halfway from its mean to the eye would be too large to project.
FN bool hides_the_rest(int i, int k) { return 2.0f * MAX_DEPTH_RATIO * batch_planes[i].w < surface_inverse_depth[k]; }

// An inverse depth carries its splat's set in its last bits, so that the median brings the set along.
FN float labelled(float inverse, int set) {
    return intBitsToFloat((floatBitsToInt(inverse) & ~args.set_mask) | (set & args.set_mask));
}

FN void stage_footprint(int i, Footprint, uint slot) {
    vec4 plane = for_batch(args.rays.planes.at[slot]);
    int set = args.chunk_sets.at[(slot - uint(view * args.binned.bins.slots_per_view)) / uint(CHUNK)];
    batch_planes[i] = vec4(vec3(plane), labelled(plane.w, set));
}

FN void accumulate(int i, int k, float weight) {
    float least = batch_planes[i].w;
    sample_splat(k, weight, labelled(inverse_depth(batch_planes[i], k), floatBitsToInt(least)), least);
}

FN void end_footprint(int) {}
FN void merge_pixel(int k, int lane_mask) { merge_samples(k, lane_mask); }

FN void end_pixel(int k, int index) {
    if (transmittance[k] == 1.0f) return;
    vec4 behind = unpack_rgba(args.framebuffer.rgba.at[index]);
    args.framebuffer.rgba.at[index] =
        pack_rgba(vec4(composite_over(vec3(behind), k), 1.0f - transmittance[k] * (1.0f - behind.w)));
    float median = median_inverse_depth(k);
    if (median == 0.0f) return;
    args.framebuffer.depth.at[index] = 1.0f / labelled(median, 0);
    args.framebuffer.segments.at[index] = args.first_segment + (floatBitsToInt(median) & args.set_mask);
}
#endif
#endif
