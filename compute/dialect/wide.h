// 64-bit numbers, for the kernels that ask for them: `int64`, and a `real` that is a double where FLOAT64 is defined.
#ifndef TRINE_COMPUTE_DIALECT_WIDE_H
#define TRINE_COMPUTE_DIALECT_WIDE_H

#include "compute/dialect/types.h"

// FOR_ROW loops over a few independent neighbours in memory, whose count is a constant. A GPU unrolls it, and on the
// CPU it is a few SIMD instructions. OWNED goes before a lane's own array that a kernel's functions share.
#if defined(__cplusplus) && !defined(__CUDACC__) && !defined(__clang__)
#define FOR_ROW(i, count) _Pragma("GCC unroll 1") _Pragma("GCC ivdep") for (int i = 0; i < (count); ++i)
#define OWNED alignas(64)
#else
#define FOR_ROW(i, count) FOR_OWNED(i, count)
#define OWNED
#endif

#ifndef __cplusplus
// clang-format off
#extension GL_EXT_shader_atomic_int64 : require
#define int64 int64_t
#ifdef FLOAT64
#define real double
#define real3 dvec3
DECLARE_PTR(real, 8)
#else
#define real float
#define real3 vec3
DECLARE_PTR(real, 4)
#endif
DECLARE_PTR(int64, 8)
DECLARE_PTR(double, 8)
#define atomic_add_wide atomic_add
#ifdef FLOAT32  // such a kernel must run on a device that has no doubles
#include "compute/dialect/soft_doubles.h"
#endif

double warp_sum(double x) {
    for (int distance = WARP / 2; distance > 0; distance /= 2) x += warp_read(x, warp_lane() ^ distance);
    return x;
}
// clang-format on

#elif !defined(KERNEL_BODY)
namespace trine::kernel {
using int64 = std::int64_t;
using real = uint;  // the host serves both precisions, so it holds reals as words
}  // namespace trine::kernel

#else
using int64 = std::int64_t;

FN void atomic_add_wide(int64& target, int64 x) {
    atomic_add(reinterpret_cast<unsigned long long&>(target), static_cast<unsigned long long>(x));
}

#ifndef FLOAT64
using real = float;
using real3 = vec3;
#else
using real = double;

FN real abs(real x) { return ::fabs(x); }
FN real floor(real x) { return ::floor(x); }
FN real sqrt(real x) { return ::sqrt(x); }
FN real inversesqrt(real x) { return 1 / ::sqrt(x); }

struct real3 {
    real x, y, z;

    FN real3(real a, real b, real c) : x(a), y(b), z(c) {}

    friend FN real3 operator+(real3 a, real3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
    friend FN real3 operator-(real3 a, real3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
    friend FN real3 operator*(real s, real3 a) { return {s * a.x, s * a.y, s * a.z}; }
    friend FN real dot(real3 a, real3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
    friend FN real3 cross(real3 a, real3 b) {
        return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
    }
};
#endif
#endif
#endif
