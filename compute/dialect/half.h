// GLSL's packing of two 16-bit floats in one word, for the two C++ builds of a kernel.
#pragma once

#include "compute/dialect/functions.h"

#ifdef __CUDACC__
#include <cuda_fp16.h>
#endif

namespace trine::kernel {

#ifdef __CUDACC__

TRINE_BUILTIN uint packHalf2x16(vec2 v) {
    const __half2 halves = __floats2half2_rn(v.x, v.y);
    return reinterpret_cast<const uint&>(halves);
}

TRINE_BUILTIN vec2 unpackHalf2x16(uint bits) {
    const __half2 halves = reinterpret_cast<const __half2&>(bits);
    return {__low2float(halves), __high2float(halves)};
}

#else

namespace half {

constexpr float smallest_normal = 0x1p-14f;
constexpr float subnormal_step = 0x1p-24f;
constexpr float overflow = 65520.0f;  // rounds to infinity
constexpr int dropped_bits = 13;      // of a float's significand
constexpr int exponent_shift = (127 - 15) << 10;
constexpr int smallest_normal_bits = 0x400, infinity_bits = 0x7c00, nan_bits = 0x7e00, sign_bit = 0x8000;

/// Rounds to the nearest half, and ties to even.
TRINE_INLINE int encode(float x) {
    const int sign = floatBitsToInt(x) < 0 ? sign_bit : 0;
    const float size = abs(x);
    if (size < smallest_normal) return sign | int(rintf(size / subnormal_step));
    if (!(size < overflow)) return sign | (std::isnan(x) ? nan_bits : infinity_bits);
    const int bits = floatBitsToInt(size);
    const int nudge = (1 << (dropped_bits - 1)) - 1 + (bits >> dropped_bits & 1);
    return sign | (((bits + nudge) >> dropped_bits) - exponent_shift);
}

TRINE_INLINE float decode(int bits) {
    const int size = bits & (sign_bit - 1);
    float x = intBitsToFloat((size + exponent_shift) << dropped_bits);
    if (size < smallest_normal_bits) x = float(size) * subnormal_step;
    if (size >= infinity_bits) x = size == infinity_bits ? INFINITY : NAN;
    return (bits & sign_bit) != 0 ? -x : x;
}

}  // namespace half

TRINE_INLINE uint packHalf2x16(vec2 v) { return uint(half::encode(v.x)) | uint(half::encode(v.y)) << 16; }
TRINE_INLINE vec2 unpackHalf2x16(uint bits) {
    return {half::decode(int(bits & 0xffff)), half::decode(int(bits >> 16))};
}

#endif

}  // namespace trine::kernel
