// Blending a fine tile, which has too few pixels to occupy a warp.
//
// The warp divides into two or four sub-warps, each of which has all of the tile's pixels, two to a lane. They blend
// consecutive groups of footprints at the same time. Alpha compositing is associative, so a sub-warp needs only the
// transmittance in front of its group: an exclusive prefix product of (1 - alpha) over the sub-warps. Their colours are
// summed when the tile is finished.
#ifndef TRINE_SPLATTING_RENDER_SUBWARPS_H
#define TRINE_SPLATTING_RENDER_SUBWARPS_H

#include "splatting/render/batch.h"

// Products of (1 - alpha), for the lane's two pixels.
struct PrefixProduct {
    vec2 before, all;  // over the sub-warps before this one, and over all of them
};

// One butterfly step of the scan.
FN PrefixProduct scan_step(PrefixProduct own, int lane_mask) {
    vec2 other = vec2(warp_shuffle_xor(own.all.x, lane_mask), warp_shuffle_xor(own.all.y, lane_mask));
    vec2 earlier = (warp_lane() & lane_mask) != 0 ? other : vec2(1.0f, 1.0f);
    PrefixProduct both = {vec2(own.before.x * earlier.x, own.before.y * earlier.y),
                          vec2(own.all.x * other.x, own.all.y * other.y)};
    return both;
}

// This lane's sub-warp blends the group of footprints from `first`.
FN void blend_in_subwarps(int first, bool depth_test) {
    int left = 0, right = 1;  // GLSL takes no constant index into an array whose size depends on the warp's
    vec2 alphas[GROUP];
    PrefixProduct product = {vec2(1.0f, 1.0f), vec2(1.0f, 1.0f)};
    FOR_OWNED(j, GROUP) {
        vec2 parabola = parabola_of(first + j, 0);
        float scale_x = colour_and_scale[warp() * BATCH + first + j].w;
        alphas[j] = vec2(alpha_of(first + j, 0, left, parabola, scale_x, depth_test),
                         alpha_of(first + j, 0, right, parabola, scale_x, depth_test));
        product.all.x *= 1.0f - MAX_ALPHA * alphas[j].x;
        product.all.y *= 1.0f - MAX_ALPHA * alphas[j].y;
    }
    product = scan_step(product, SUBWARP_LANES);
    if (SUBWARPS > 2) product = scan_step(product, 2 * SUBWARP_LANES);

    vec2 start = vec2(transmittance[left], transmittance[right]);
    transmittance[left] *= product.before.x;
    transmittance[right] *= product.before.y;
    warp_sync();  // or the compiler loads all the colours first, and runs out of registers
    FOR_OWNED(j, GROUP) {
        vec3 colour = vec3(colour_and_scale[warp() * BATCH + first + j]);
        blend_pixel(first + j, left, colour, alphas[j].x);
        blend_pixel(first + j, right, colour, alphas[j].y);
    }
    transmittance[left] = start.x * product.all.x;
    transmittance[right] = start.y * product.all.y;
}

FN void merge_with_subwarp(int k, int lane_mask) {
    red[k] += warp_shuffle_xor(red[k], lane_mask);
    green[k] += warp_shuffle_xor(green[k], lane_mask);
    blue[k] += warp_shuffle_xor(blue[k], lane_mask);
    merge_pixel(k, lane_mask);
}

FN void merge_with_subwarp(int lane_mask) {
    merge_with_subwarp(0, lane_mask);
    merge_with_subwarp(1, lane_mask);
}

FN void merge_subwarps() {
    if (SUBWARPS > 1) merge_with_subwarp(SUBWARP_LANES);
    if (SUBWARPS > 2) merge_with_subwarp(2 * SUBWARP_LANES);
}

#endif
