// A stored splat, unpacked for a generator or a filter, and packed again.
#ifndef TRINE_SPLATTING_RENDER_FORM_H
#define TRINE_SPLATTING_RENDER_FORM_H

#include "splatting/render/stored.h"

#ifdef KERNEL_BODY
#define FOR_OWN_SPLATS(i, count) FOR_LANES(i, team() * FILLED_PER_TEAM, min((team() + 1) * FILLED_PER_TEAM, count))

CONST float SMALLEST_SIZE = 1e-30f, LARGEST_SHORT = 32767.0f;
CONST float UNSEEN = 1.0f / 512.0f;  // an opacity that no rounding makes visible

// All of a splat but its colour.
struct Form {
    vec3 mean, scales;
    vec4 rotation;  // (x, y, z, w), of any length
    float opacity;
};

FN Form unpack_form(vec4 sphere, uvec4 shape) {
    vec2 scales_xy = unpack_halves(shape.z), z_opacity = unpack_halves(shape.w);
    Form form = {vec3(sphere), abs(sphere.w) * vec3(scales_xy.x, scales_xy.y, z_opacity.x),
                 vec4(low_short(shape.x), high_short(shape.x), low_short(shape.y), high_short(shape.y)), z_opacity.y};
    return form;
}

FN float sigmoid(float x) { return 1.0f / (1.0f + exp(-x)); }
FN float largest_of(vec3 v) { return max(v.x, max(v.y, v.z)); }

// By its bits, since a compiler may assume that no float is a NaN.
FN bool is_tame(float x) { return (floatBitsToInt(x) & 0x7fffffff) < floatBitsToInt(-HIDDEN); }

FN uint pack_shorts(float low, float high) {
    return (uint(int(floor(low + 0.5f))) & 0xffffu) | uint(int(floor(high + 0.5f))) << 16;
}

FN float longest_of(vec4 q) { return max(largest_of(abs(vec3(q))), abs(q.w)); }

// Whether it is finite, and its quaternion is not 0.
FN bool is_sound(Form form) {
    vec3 sizes = abs(form.mean) + abs(form.scales) + abs(vec3(form.rotation));
    return is_tame(sizes.x + sizes.y + sizes.z + abs(form.rotation.w) + abs(form.opacity)) &&
           longest_of(form.rotation) > SMALLEST_SIZE;
}

FN void store_form(FilledSplats to, int splat, Form form) {
    if (!is_sound(form)) {
        to.spheres.at[splat] = vec4(vec3(0.0f), HIDDEN);
        return;
    }
    vec3 scales = abs(form.scales);
    float size = max(largest_of(scales), SMALLEST_SIZE);
    vec4 q = (LARGEST_SHORT / longest_of(form.rotation)) * form.rotation;
    vec3 shares = scales / size;
    to.spheres.at[splat] = vec4(form.mean, form.opacity < UNSEEN ? -size : size);
    to.shapes.at[splat] = uvec4(pack_shorts(q.x, q.y), pack_shorts(q.z, q.w), pack_halves(shares.x, shares.y),
                                pack_halves(shares.z, clamp(form.opacity, 0.0f, 1.0f)));
}

FN uint pack_coefficients(float low, float high) {
    return pack_halves(is_tame(low) ? clamp(low, -LARGEST_HALF, LARGEST_HALF) : 0.0f,
                       is_tame(high) ? clamp(high, -LARGEST_HALF, LARGEST_HALF) : 0.0f);
}

FN void store_block(FilledSplats to, int splat, int degree, int block, float values[HALVES_PER_BLOCK]) {
    uvec4 bits = uvec4(pack_coefficients(values[0], values[1]), pack_coefficients(values[2], values[3]),
                       pack_coefficients(values[4], values[5]), pack_coefficients(values[6], values[7]));
    if (block == 0) to.bases.at[splat] = bits;
    if (block > 0) to.harmonics.at[splat * (harmonic_blocks(degree) - 1) + block - 1] = bits;
}
#endif

#endif
