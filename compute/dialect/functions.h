// GLSL's built-in functions, for the two C++ builds of a kernel.
#pragma once

#include <cmath>

#include "compute/dialect/types.h"

namespace trine::kernel {

#ifdef __CUDACC__
#define TRINE_BUILTIN __device__ __forceinline__
TRINE_BUILTIN float min(float a, float b) { return fminf(a, b); }
TRINE_BUILTIN float max(float a, float b) { return fmaxf(a, b); }
TRINE_BUILTIN float inversesqrt(float x) { return rsqrtf(x); }
TRINE_BUILTIN float pow(float x, float y) { return __powf(x, y); }
TRINE_BUILTIN float exp2(float x) { return exp2f(x); }
TRINE_BUILTIN float log2(float x) { return __log2f(x); }
TRINE_BUILTIN float saturate(float x) { return __saturatef(x); }
TRINE_BUILTIN int bitCount(uint x) { return __popc(x); }
TRINE_BUILTIN int findLSB(uint x) { return __ffs(int(x)) - 1; }
TRINE_BUILTIN int floatBitsToInt(float x) { return __float_as_int(x); }
TRINE_BUILTIN float intBitsToFloat(int x) { return __int_as_float(x); }
#else
#define TRINE_BUILTIN TRINE_INLINE
TRINE_BUILTIN float min(float a, float b) { return a < b ? a : b; }
TRINE_BUILTIN float max(float a, float b) { return a > b ? a : b; }
TRINE_BUILTIN float inversesqrt(float x) { return 1.0f / sqrtf(x); }
TRINE_BUILTIN float pow(float x, float y) { return powf(x, y); }
TRINE_BUILTIN int bitCount(uint x) { return __builtin_popcount(x); }
TRINE_BUILTIN int findLSB(uint x) { return __builtin_ffs(int(x)) - 1; }
TRINE_BUILTIN int floatBitsToInt(float x) { return __builtin_bit_cast(int, x); }
TRINE_BUILTIN float intBitsToFloat(int x) { return __builtin_bit_cast(float, x); }
TRINE_BUILTIN float log2(float x) { return log2f(x); }
TRINE_BUILTIN float saturate(float x) { return min(max(x, 0.0f), 1.0f); }

/// Within 3 parts in 10^7, for x from -126 to 127. Unlike the C library's, it vectorises.
TRINE_BUILTIN float exp2(float x) {
    constexpr int exponent_bias = 127, significand_bits = 23;
    const float bounded = max(x, 1.0f - exponent_bias);
    const int exponent = int(bounded + (exponent_bias + 0.5f));
    const float rest = bounded - float(exponent - exponent_bias);  // from -0.5 to 0.5
    const float tail = 5.55073375e-2f + rest * (9.67151297e-3f + rest * 1.32647274e-3f);
    const float power = 1.0f + rest * (0.693146978f + rest * (0.240222421f + rest * tail));
    return power * intBitsToFloat(exponent << significand_bits);
}
#endif

TRINE_BUILTIN int min(int a, int b) { return a < b ? a : b; }
TRINE_BUILTIN int max(int a, int b) { return a > b ? a : b; }
TRINE_BUILTIN int clamp(int x, int low, int high) { return min(max(x, low), high); }
TRINE_BUILTIN float clamp(float x, float low, float high) { return min(max(x, low), high); }
TRINE_BUILTIN float step(float edge, float x) { return x >= edge ? 1.0f : 0.0f; }
TRINE_BUILTIN float abs(float x) { return fabsf(x); }
TRINE_BUILTIN float floor(float x) { return floorf(x); }
TRINE_BUILTIN float ceil(float x) { return ceilf(x); }
TRINE_BUILTIN float exp(float x) { return expf(x); }
TRINE_BUILTIN float log(float x) { return logf(x); }
TRINE_BUILTIN float cos(float x) { return cosf(x); }
TRINE_BUILTIN float atan(float y, float x) { return atan2f(y, x); }

TRINE_BUILTIN vec3 abs(vec3 v) { return {abs(v.x), abs(v.y), abs(v.z)}; }
TRINE_BUILTIN vec3 min(vec3 a, vec3 b) { return {min(a.x, b.x), min(a.y, b.y), min(a.z, b.z)}; }
TRINE_BUILTIN vec3 max(vec3 a, vec3 b) { return {max(a.x, b.x), max(a.y, b.y), max(a.z, b.z)}; }
TRINE_BUILTIN vec3 clamp(vec3 v, vec3 low, vec3 high) { return min(max(v, low), high); }
TRINE_BUILTIN float length(vec3 v) { return sqrt(dot(v, v)); }
TRINE_BUILTIN vec3 normalize(vec3 v) { return inversesqrt(dot(v, v)) * v; }

}  // namespace trine::kernel
