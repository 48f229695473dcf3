// A pixel's median depth: where its transmittance T falls below 1/2, along its ray.
//
// The blend takes splats in the order of their means. On rough ground at a grazing angle that is far from the order in
// which a ray meets them (ray_depth.h), and to sort each pixel's splats would more than double the blend's time. So the
// pixel samples them by optical depth, -log2 T, which is a sum and so has the same terms in any order:
//
//   a splat is sampled where it takes T past 2^(-1/2), 2^-1, 2^(-3/2), 2^-2, ...
//
// Each sample stands for an optical depth of 1/2, and the median is at an optical depth of 1, so two samples are in
// front of it. Those levels alternate between two *combs*. Each comb keeps its nearest sample, and the median is the
// farther of the two. If the blend's order is the ray's, that is exactly the splat that takes T below 1/2.
#ifndef TRINE_SPLATTING_RENDER_MEDIAN_DEPTH_H
#define TRINE_SPLATTING_RENDER_MEDIAN_DEPTH_H

#include "splatting/render/ray_depth.h"

#if defined(KERNEL_BODY) && (defined(DEPTH) || defined(OVER_SURFACES))
CONST int COMBS = 2;
CONST float LAST_LEVEL = 1.0f / 256.0f, ROOT_HALF = 0.70710678f;
CONST int EXPONENT_BITS = 0x7f800000;

float nearest_sample[COMBS * PIXELS];  // [comb, pixel]: an inverse depth, or 0 for none

FN void begin_median(int k) {
    FOR_OWNED(comb, COMBS) nearest_sample[comb * PIXELS + k] = 0.0f;
}

// T passes one of the comb's levels where this float's exponent changes. The offset leaves the level at 1/2 in place,
// and ends the levels near LAST_LEVEL, so that early termination changes no depth.
FN int level_bits(int comb, float t) {
    return floatBitsToInt((comb == 0 ? ROOT_HALF : 1.0f) * (1.0f - 2.0f * LAST_LEVEL) * t + LAST_LEVEL);
}

// The greatest of three floats, of which the first two are not negative. As integers, CUDA has one instruction for
// that. Elsewhere the combs share the greater of the last two.
FN float greatest(float a, float b, float c) {
#ifdef __CUDACC__
    return intBitsToFloat(max(max(floatBitsToInt(a), floatBitsToInt(b)), floatBitsToInt(c)));
#else
    return intBitsToFloat(max(floatBitsToInt(a), max(floatBitsToInt(b), floatBitsToInt(c))));
#endif
}

// Before the pixel blends a splat of that weight. Its inverse depth is `inverse`, but at least `least`.
FN void sample_splat(int k, float weight, float inverse, float least) {
    float before = transmittance[k], after = before - MAX_ALPHA * weight;
    FOR_OWNED(comb, COMBS) {
        bool passes_level = ((level_bits(comb, before) ^ level_bits(comb, after)) & EXPONENT_BITS) != 0;
        int at = comb * PIXELS + k;
        nearest_sample[at] = passes_level ? greatest(nearest_sample[at], least, inverse) : nearest_sample[at];
    }
}

FN void merge_samples(int k, int lane_mask) {
    FOR_OWNED(comb, COMBS) {
        int at = comb * PIXELS + k;
        nearest_sample[at] = max(nearest_sample[at], warp_shuffle_xor(nearest_sample[at], lane_mask));
    }
}

// 0 while T is 1/2 or more.
FN float median_inverse_depth(int k) { return min(nearest_sample[k], nearest_sample[PIXELS + k]); }
#endif
#endif
