// The blend's output for BatchRasteriser: composites over the surfaces that a framebuffer already holds.
//
// The depth test hides a splat in the pixels where its mean is behind the surface. Where the other splats take the
// transmittance below 1/2, the one that does so gives the pixel its depth and its segmentation id.
#ifndef TRINE_SPLATTING_RENDER_OUTPUT_FRAMEBUFFER_H
#define TRINE_SPLATTING_RENDER_OUTPUT_FRAMEBUFFER_H

#include "splatting/framebuffer.h"
#include "splatting/render/tile.h"

BEGIN_KERNEL_TYPES
struct BlendOverArgs {
    BinnedSplats binned;
    Framebuffer framebuffer;
    CONST_PTR(int) chunk_segments;  // [chunk of one view]: the segmentation id of its set
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
ARGUMENTS(BlendOverArgs)

CONST float NO_SURFACE = 3e38f;
CONST uint NO_SLOT = ~0u;

SHARED(float, depths, WARPS* BATCH)
SHARED(uint, batch_slots, WARPS* BATCH)
float surface_depth[PIXELS];
uint median[PIXELS];  // the slot of the last footprint that was blended with T >= 1/2

FN void begin_pixel(int k, int index) {
    float depth = index >= 0 ? args.framebuffer.depth.at[index] : 0.0f;
    surface_depth[k] = depth > 0.0f ? depth : NO_SURFACE;
    median[k] = NO_SLOT;
}

FN void stage_footprint(int i, Footprint f, uint slot) {
    depths[i] = f.depth;
    batch_slots[i] = slot;
}

FN bool passes_depth_test(int i, int k) { return depths[i] <= surface_depth[k]; }
FN void end_footprint(int) {}
FN void accumulate(int i, int k, float) { median[k] = transmittance[k] >= 0.5f ? batch_slots[i] : median[k]; }

FN float depth_of(uint slot) { return slot == NO_SLOT ? 0.0f : load_footprint(args.binned.footprints, slot).depth; }

// Keeps the farther of the two sub-warps' medians.
FN void merge_pixel(int k, int lane_mask) {
    uint other = warp_shuffle_xor(median[k], lane_mask);
    float depth = depth_of(median[k]), other_depth = warp_shuffle_xor(depth, lane_mask);
    if (other_depth > depth || (other_depth == depth && other > median[k])) median[k] = other;
}

FN void end_pixel(int k, int index) {
    if (transmittance[k] == 1.0f) return;
    vec4 behind = unpack_rgba(args.framebuffer.rgba.at[index]);
    args.framebuffer.rgba.at[index] =
        pack_rgba(vec4(composite_over(vec3(behind), k), 1.0f - transmittance[k] * (1.0f - behind.w)));
    if (transmittance[k] >= 0.5f) return;
    args.framebuffer.depth.at[index] = depth_of(median[k]);
    args.framebuffer.segments.at[index] =
        args.chunk_segments.at[int(median[k]) % args.binned.bins.slots_per_view / CHUNK];
}
#endif
#endif
