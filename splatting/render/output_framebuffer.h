// The blend's output for BatchRasteriser: composites over the surfaces that a framebuffer already holds.
//
// The depth test hides a splat in the pixels whose rays meet it behind the surface. Where the other splats take the
// transmittance below 1/2, the one that does so gives the pixel its depth and its segmentation id.
#ifndef TRINE_SPLATTING_RENDER_OUTPUT_FRAMEBUFFER_H
#define TRINE_SPLATTING_RENDER_OUTPUT_FRAMEBUFFER_H

#include "splatting/framebuffer.h"
#include "splatting/render/ray_depth.h"

BEGIN_KERNEL_TYPES
struct BlendOverArgs {
    BinnedSplats binned;
    RayDepthArgs rays;
    Framebuffer framebuffer;
    CONST_PTR(int) chunk_segments;  // [chunk of one view]: the segmentation id of its set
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
}

FN bool passes_depth_test(int i, int k) { return inverse_depth(batch_planes[i], k) >= surface_inverse_depth[k]; }

// A splat that reached halfway from its mean to the eye would be too large to project.
FN bool hides_the_rest(int i, int k) { return 2.0f * batch_planes[i].w < surface_inverse_depth[k]; }

FN void stage_footprint(int i, Footprint, uint slot) { stage_plane(i, args.rays.planes, slot); }
FN void end_footprint(int) {}
FN void accumulate(int i, int k, float) { track_median(i, k); }
FN void merge_pixel(int k, int lane_mask) { merge_medians(k, lane_mask, args.binned.footprints); }

FN void end_pixel(int k, int index) {
    if (transmittance[k] == 1.0f) return;
    vec4 behind = unpack_rgba(args.framebuffer.rgba.at[index]);
    args.framebuffer.rgba.at[index] =
        pack_rgba(vec4(composite_over(vec3(behind), k), 1.0f - transmittance[k] * (1.0f - behind.w)));
    if (transmittance[k] >= 0.5f) return;
    args.framebuffer.depth.at[index] = depth_on_plane(args.rays.planes.at[median[k]], k);
    args.framebuffer.segments.at[index] =
        args.chunk_segments.at[int(median[k]) % args.binned.bins.slots_per_view / CHUNK];
}
#endif
#endif
