// Blends splats over a plain background, into layers of floats. Built with DEPTH, it fills the two layers of depth too.
// Built with OVERDRAW, it puts the number of splats that each pixel blends before it is opaque in the first of them.
#ifndef TRINE_SPLATTING_RENDER_BLEND_H
#define TRINE_SPLATTING_RENDER_BLEND_H

#include "splatting/render/tile.h"

BEGIN_KERNEL_TYPES
struct BlendArgs {
    Listing listing;
    PTR(vec4) rgba;
    PTR(float) expected_depth;
    PTR(float) median_depth;
    vec3 background;
    int unused;
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
ARGUMENTS(BlendArgs)

#ifdef DEPTH
SHARED(float, depths, WARPS* BATCH)
float depth_sum[PIXELS], median[PIXELS];

FN void begin_pixel(int k, int) { depth_sum[k] = median[k] = 0.0f; }
FN void note_footprint(int i, Footprint f, uint) { depths[i] = f.depth; }

FN void track(int i, int k, float weight) {
    depth_sum[k] += weight * depths[i];
    median[k] = through[k] >= 0.5f ? depths[i] : median[k];
}

FN void merge_pixel(int k, int distance) {
    depth_sum[k] += warp_shuffle_xor(depth_sum[k], distance);
    median[k] = max(median[k], warp_shuffle_xor(median[k], distance));
}
#elif defined(OVERDRAW)
float blended[PIXELS];

FN void begin_pixel(int k, int) { blended[k] = 0.0f; }
FN void note_footprint(int, Footprint, uint) {}
FN void track(int, int k, float weight) { blended[k] += weight > 0.0f && through[k] >= OPAQUE ? 1.0f : 0.0f; }
FN void merge_pixel(int k, int distance) { blended[k] += warp_shuffle_xor(blended[k], distance); }
#else
FN void begin_pixel(int, int) {}
FN void note_footprint(int, Footprint, uint) {}
FN void track(int, int, float) {}
FN void merge_pixel(int, int) {}
#endif

FN void leave_footprint(int) {}
FN bool is_open(int, int) { return true; }

FN void end_pixel(int k, int index) {
    float alpha = 1.0f - through[k];
    args.rgba.at[index] = vec4(blended_over(args.background, k), alpha);
#ifdef DEPTH
    args.expected_depth.at[index] = alpha > 0.0f ? MOST_ALPHA * depth_sum[k] / alpha : 0.0f;
    args.median_depth.at[index] = through[k] < 0.5f ? median[k] : 0.0f;
#elif defined(OVERDRAW)
    args.expected_depth.at[index] = blended[k];
#endif
}

#include "splatting/render/walk.h"
#endif
#endif
