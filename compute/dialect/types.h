// The data types of the kernel dialect, in C++. They have the layout and the operations of GLSL's
// own, so the host, nvcc and the CPU build all share them. docs/kernels.md describes the dialect.
#ifndef TRINE_COMPUTE_DIALECT_TYPES_H
#define TRINE_COMPUTE_DIALECT_TYPES_H

#ifdef __cplusplus

#include <cmath>
#include <concepts>

#include "compute/kernel.h"

#ifdef __CUDACC__
#define TRINE_INLINE __host__ __device__ __forceinline__
#else
#define TRINE_INLINE [[gnu::always_inline]] inline
#endif

#define CONST static constexpr
#define HOST_FN TRINE_INLINE
#define ALIGNED alignas(16)
#define PTR(T) ::trine::kernel::Ptr<T>
#define CONST_PTR(T) ::trine::kernel::Ptr<const T>
#define DECLARE_PTR(T, alignment) static_assert(alignof(T) == (alignment));

// A header's shared declarations stand between these two. GLSL packs structs tightly, so padding
// that the C++ compiler added silently would shift every later member.
#ifdef KERNEL_NAME
#define BEGIN_KERNEL_TYPES
#define END_KERNEL_TYPES
#else
#define BEGIN_KERNEL_TYPES \
    _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic error \"-Wpadded\"") namespace trine::kernel {
#define END_KERNEL_TYPES \
    }                    \
    _Pragma("GCC diagnostic pop")
#endif

namespace trine::kernel {

using uint = unsigned;

/// An address on the device. Kernels index it as `p.at[i]`.
template <class T>
struct Ptr {
    T* at;

    template <std::same_as<const T> Const>
    operator Ptr<Const>() const {
        return {at};
    }
};

struct vec2 {
    float x, y;

    vec2() = default;
    TRINE_INLINE vec2(float a, float b) : x(a), y(b) {}
};

struct alignas(16) vec4;

struct vec3 {
    float x, y, z;

    vec3() = default;
    TRINE_INLINE vec3(float a, float b, float c) : x(a), y(b), z(c) {}
    TRINE_INLINE explicit vec3(float all) : x(all), y(all), z(all) {}
    TRINE_INLINE explicit vec3(vec4 v);

    /// Selects rather than indexes, so that the vector can stay in registers.
    TRINE_INLINE float operator[](int i) const { return i == 0 ? x : i == 1 ? y : z; }
};

struct alignas(16) vec4 {
    float x, y, z, w;

    vec4() = default;
    TRINE_INLINE vec4(float a, float b, float c, float d) : x(a), y(b), z(c), w(d) {}
    TRINE_INLINE vec4(vec3 v, float d) : x(v.x), y(v.y), z(v.z), w(d) {}
};

struct alignas(16) uvec4 {
    uint x, y, z, w;

    uvec4() = default;
    TRINE_INLINE uvec4(uint a, uint b, uint c, uint d) : x(a), y(b), z(c), w(d) {}
};

TRINE_INLINE vec3::vec3(vec4 v) : x(v.x), y(v.y), z(v.z) {}

TRINE_INLINE vec3 operator-(vec3 a) { return {-a.x, -a.y, -a.z}; }
TRINE_INLINE vec3 operator+(vec3 a, vec3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
TRINE_INLINE vec3 operator-(vec3 a, vec3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
TRINE_INLINE vec3 operator*(vec3 a, vec3 b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }
TRINE_INLINE vec3 operator*(float s, vec3 a) { return {s * a.x, s * a.y, s * a.z}; }
TRINE_INLINE vec3 operator/(vec3 a, float s) { return (1.0f / s) * a; }
TRINE_INLINE void operator+=(vec3& a, vec3 b) { a = a + b; }
TRINE_INLINE void operator-=(vec3& a, vec3 b) { a = a - b; }
TRINE_INLINE vec4 operator+(vec4 a, vec4 b) { return {a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w}; }
TRINE_INLINE vec4 operator-(vec4 a, vec4 b) { return {a.x - b.x, a.y - b.y, a.z - b.z, a.w - b.w}; }
TRINE_INLINE vec4 operator*(float s, vec4 a) { return {s * a.x, s * a.y, s * a.z, s * a.w}; }

TRINE_INLINE float sqrt(float x) { return sqrtf(x); }
TRINE_INLINE float dot(vec3 a, vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
TRINE_INLINE float dot(vec4 a, vec4 b) { return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w; }
TRINE_INLINE vec3 cross(vec3 a, vec3 b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/// Three columns. As in GLSL, `m[i]` is a column and `v * m` multiplies by the transpose.
struct mat3 {
    vec3 first, second, third;

    mat3() = default;
    TRINE_INLINE mat3(vec3 a, vec3 b, vec3 c) : first(a), second(b), third(c) {}

    TRINE_INLINE vec3 operator[](int i) const {
        return {vec3(first.x, second.x, third.x)[i], vec3(first.y, second.y, third.y)[i],
                vec3(first.z, second.z, third.z)[i]};
    }
};

TRINE_INLINE vec3 operator*(const mat3& m, vec3 v) { return v.x * m.first + v.y * m.second + v.z * m.third; }
TRINE_INLINE vec3 operator*(vec3 v, const mat3& m) { return {dot(v, m.first), dot(v, m.second), dot(v, m.third)}; }

}  // namespace trine::kernel

#endif  // __cplusplus
#endif
