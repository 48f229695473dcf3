// half2, two 16-bit floats in one word, for the two C++ builds of a kernel. It is GLSL's f16vec2.
#pragma once

#include "compute/dialect/functions.h"

#ifdef __CUDACC__
#include <cuda_fp16.h>
#endif

namespace trine::kernel {

#ifdef __CUDACC__

using half2 = __half2;

TRINE_BUILTIN half2 to_half2(vec2 v) { return __floats2half2_rn(v.x, v.y); }
TRINE_BUILTIN vec2 to_vec2(half2 h) { return {__low2float(h), __high2float(h)}; }
TRINE_BUILTIN uint packFloat2x16(half2 h) { return reinterpret_cast<const uint&>(h); }
TRINE_BUILTIN half2 unpackFloat2x16(uint bits) { return reinterpret_cast<const half2&>(bits); }

#else

/// Held as floats that are always rounded to half precision, so arithmetic needs no conversion.
struct half2 {
    float x, y;
};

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

TRINE_INLINE half2 unpackFloat2x16(uint bits) {
    return {half::decode(int(bits & 0xffff)), half::decode(int(bits >> 16))};
}
TRINE_INLINE uint packFloat2x16(half2 h) { return uint(half::encode(h.x)) | uint(half::encode(h.y)) << 16; }
TRINE_INLINE half2 to_half2(vec2 v) { return unpackFloat2x16(packFloat2x16({v.x, v.y})); }
TRINE_INLINE vec2 to_vec2(half2 h) { return {h.x, h.y}; }

TRINE_INLINE half2 operator+(half2 a, half2 b) { return to_half2({a.x + b.x, a.y + b.y}); }
TRINE_INLINE half2 operator-(half2 a, half2 b) { return to_half2({a.x - b.x, a.y - b.y}); }
TRINE_INLINE half2 operator*(half2 a, half2 b) { return to_half2({a.x * b.x, a.y * b.y}); }

#endif

}  // namespace trine::kernel
