// The blend's output for a single image: floats, over a plain background.
//
// Built with DEPTH, it also gives the expected depth, sum(z alpha T) / (1 - T), for the z of ray_depth.h; and
// the median of median_depth.h. Built with OVERDRAW, `expected_depth` instead gets the number of footprints that
// each pixel blends before it is opaque.
#ifndef TRINE_SPLATTING_RENDER_OUTPUT_LAYERS_H
#define TRINE_SPLATTING_RENDER_OUTPUT_LAYERS_H

#include "splatting/render/median_depth.h"

BEGIN_KERNEL_TYPES
struct BlendArgs {
    BinnedSplats binned;
    RayDepthArgs rays;
    PTR(vec4) rgba;  // [y, x]: the colour over the background, and the splats' own alpha, 1 - T
    PTR(float) expected_depth;
    PTR(float) median_depth;
    vec3 background;
    int unused;
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
LARGE_ARGUMENTS(BlendArgs)

#ifdef DEPTH
float depth_sum[PIXELS];

FN void begin_pixel(int k, int) {
    depth_sum[k] = 0.0f;
    begin_ray(k, args.rays.lens);
    begin_median(k);
}

FN void stage_footprint(int i, Footprint, uint slot) { batch_planes[i] = for_batch(args.rays.planes.at[slot]); }

FN void accumulate(int i, int k, float weight) {
    float inverse = inverse_depth(batch_planes[i], k), least = batch_planes[i].w;
    depth_sum[k] += weight / max(inverse, least);
    sample_splat(k, weight, inverse, least);
}

FN void merge_pixel(int k, int lane_mask) {
    depth_sum[k] += warp_shuffle_xor(depth_sum[k], lane_mask);
    merge_samples(k, lane_mask);
}
#elif defined(OVERDRAW)
float blended[PIXELS];

FN void begin_pixel(int k, int) { blended[k] = 0.0f; }
FN void stage_footprint(int, Footprint, uint) {}
FN void accumulate(int, int k, float weight) {
    blended[k] += weight > 0.0f && transmittance[k] >= MIN_TRANSMITTANCE ? 1.0f : 0.0f;
}
FN void merge_pixel(int k, int lane_mask) { blended[k] += warp_shuffle_xor(blended[k], lane_mask); }
#else
FN void begin_pixel(int, int) {}
FN void stage_footprint(int, Footprint, uint) {}
FN void accumulate(int, int, float) {}
FN void merge_pixel(int, int) {}
#endif

FN void end_footprint(int) {}

FN void end_pixel(int k, int index) {
    float alpha = 1.0f - transmittance[k];
    args.rgba.at[index] = vec4(composite_over(args.background, k), alpha);
#ifdef DEPTH
    args.expected_depth.at[index] = alpha > 0.0f ? MAX_ALPHA * depth_sum[k] / alpha : 0.0f;
    args.median_depth.at[index] = median_inverse_depth(k) > 0.0f ? 1.0f / median_inverse_depth(k) : 0.0f;
#elif defined(OVERDRAW)
    args.expected_depth.at[index] = blended[k];
#endif
}
#endif
#endif
