// Unpacks a splat's Gaussian and packs it again, for the kernels that make or alter splats.
#ifndef TRINE_SPLATTING_RENDER_GAUSSIAN_H
#define TRINE_SPLATTING_RENDER_GAUSSIAN_H

#include "splatting/render/packed_splats.h"

#ifdef KERNEL_BODY
#define FOR_TEAM_SPLATS(i, count) FOR_LANES(i, team() * SPLATS_PER_TEAM, min((team() + 1) * SPLATS_PER_TEAM, count))

CONST float SMALLEST_SIZE = 1e-30f, LARGEST_SHORT = 32767.0f;
CONST float INVISIBLE_OPACITY =
    1.0f / 512.0f;  // a splat of less opacity is hidden, since no rounding takes it to 1/255

// All of a splat but its colour. The scales are standard deviations along its own axes.
struct Gaussian {
    vec3 mean, scales;
    vec4 rotation;  // (x, y, z, w), of any length
    float opacity;
};

FN Gaussian unpack_gaussian(vec4 sphere, uvec4 shape) {
    vec2 scales_xy = unpack_halves(shape.z), z_opacity = unpack_halves(shape.w);
    Gaussian gaussian = {vec3(sphere), abs(sphere.w) * vec3(scales_xy.x, scales_xy.y, z_opacity.x),
                         vec4(low_short(shape.x), high_short(shape.x), low_short(shape.y), high_short(shape.y)),
                         z_opacity.y};
    return gaussian;
}

FN float sigmoid(float x) { return 1.0f / (1.0f + exp(-x)); }
FN float largest_of(vec3 v) { return max(v.x, max(v.y, v.z)); }

// Whether |x| < -HIDDEN. It tests the bits, since a compiler may assume that no float is a NaN.
FN bool is_finite(float x) { return (floatBitsToInt(x) & 0x7fffffff) < floatBitsToInt(-HIDDEN); }

FN uint pack_shorts(float low, float high) {
    return (uint(int(floor(low + 0.5f))) & 0xffffu) | uint(int(floor(high + 0.5f))) << 16;
}

FN float longest_of(vec4 q) { return max(largest_of(abs(vec3(q))), abs(q.w)); }

// Whether its values are finite, and its quaternion is not 0.
FN bool is_valid(Gaussian gaussian) {
    vec3 sizes = abs(gaussian.mean) + abs(gaussian.scales) + abs(vec3(gaussian.rotation));
    return is_finite(sizes.x + sizes.y + sizes.z + abs(gaussian.rotation.w) + abs(gaussian.opacity)) &&
           longest_of(gaussian.rotation) > SMALLEST_SIZE;
}

// An invalid Gaussian is stored as hidden.
FN void store_gaussian(WritableSplats to, int splat, Gaussian gaussian) {
    if (!is_valid(gaussian)) {
        to.spheres.at[splat] = vec4(vec3(0.0f), HIDDEN);
        return;
    }
    vec3 scales = abs(gaussian.scales);
    float size = max(largest_of(scales), SMALLEST_SIZE);
    vec4 q = (LARGEST_SHORT / longest_of(gaussian.rotation)) * gaussian.rotation;
    vec3 relative_scales = scales / size;
    to.spheres.at[splat] = vec4(gaussian.mean, gaussian.opacity < INVISIBLE_OPACITY ? -size : size);
    to.shapes.at[splat] =
        uvec4(pack_shorts(q.x, q.y), pack_shorts(q.z, q.w), pack_halves(relative_scales.x, relative_scales.y),
              pack_halves(relative_scales.z, clamp(gaussian.opacity, 0.0f, 1.0f)));
}

FN uint pack_coefficients(float low, float high) {
    return pack_halves(is_finite(low) ? clamp(low, -LARGEST_HALF, LARGEST_HALF) : 0.0f,
                       is_finite(high) ? clamp(high, -LARGEST_HALF, LARGEST_HALF) : 0.0f);
}

FN void store_sh_block(WritableSplats to, int splat, int degree, int block, float values[HALVES_PER_BLOCK]) {
    uvec4 bits = uvec4(pack_coefficients(values[0], values[1]), pack_coefficients(values[2], values[3]),
                       pack_coefficients(values[4], values[5]), pack_coefficients(values[6], values[7]));
    if (block == 0) to.sh_first.at[splat] = bits;
    if (block > 0) to.sh_rest.at[splat * (sh_blocks(degree) - 1) + block - 1] = bits;
}
#endif

#endif
