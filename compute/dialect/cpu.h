// The dialect on the CPU: a team is one thread, and its lane loops are the SIMD loops.
#pragma once

#include <atomic>

#include "compute/dialect/half.h"
#include "foundation/assert.h"

// One copy of a function for each SIMD width, with all that it calls inlined. The loader picks the widest that the
// processor has. A stage is long and mostly scalar, so a copy for AVX-512 would not repay its compile time.
#if defined(__x86_64__) && !defined(__clang__) && !defined(ONE_SIMD_WIDTH)
#define FOR_EACH_SIMD_WIDTH [[gnu::target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default"), gnu::flatten]]
#define STAGE [[gnu::target_clones("arch=x86-64-v3", "default"), gnu::flatten, gnu::noinline]]
#else
#define FOR_EACH_SIMD_WIDTH
#define STAGE [[gnu::noinline]]
#endif

#define FN inline
#define ASSERT TRINE_ASSERT
#define UNROLL _Pragma("GCC unroll 32")
#define NO_UNROLL
#ifdef __clang__
#define FOR_LANES(i, begin, end) for (int i = (begin), i##_end = (end); (i) < i##_end; ++(i))
#else
#define FOR_LANES(i, begin, end) _Pragma("GCC ivdep") for (int i = (begin), i##_end = (end); i < i##_end; ++i)
#endif
#define FOR_OWNED(k, count) for (int k = 0; (k) < (count); ++(k))

// A member, so it lives on the thread's stack. As thread_local it would cost a call per access in a shared library.
#define SHARED(T, name, count) alignas(64) T name[count];

#define DECLARE_THREAD_LOCAL(T) T thread_local_storage;
#define THREAD_LOCAL thread_local_storage

namespace trine::kernel {

constexpr int WARP = 1;
constexpr int LANES = 1;
constexpr bool FLUSHES_TO_ZERO = false;

struct TeamBase {
    float* scratch;
    int team_index;

    [[nodiscard]] int team() const { return team_index; }

    [[nodiscard]] vec4 scratch_load4(int at) const {
        return {scratch[at], scratch[at + 1], scratch[at + 2], scratch[at + 3]};
    }

    void scratch_store4(int at, vec4 v) const {
        scratch[at] = v.x;
        scratch[at + 1] = v.y;
        scratch[at + 2] = v.z;
        scratch[at + 3] = v.w;
    }
};

FN int lane() { return 0; }
FN void block_sync() {}
FN void team_sync() {}
FN void warp_sync() {}
FN uint warp_ballot(bool vote) { return vote ? 1 : 0; }

template <class T>
FN T warp_prefix(T /*x*/) {
    return 0;
}

template <class T>
FN T warp_read(T x, int /*from*/) {
    return x;
}

template <class T>
FN T warp_sum(T x) {
    return x;
}

template <class T>
FN T atomic_add(T& target, T x) {
    return std::atomic_ref(target).fetch_add(x, std::memory_order_relaxed);
}

FN int atomic_load(int& source) { return std::atomic_ref(source).load(std::memory_order_relaxed); }
FN void atomic_store(int& target, int x) { std::atomic_ref(target).store(x, std::memory_order_relaxed); }
FN int atomic_exchange(int& target, int x) { return std::atomic_ref(target).exchange(x, std::memory_order_relaxed); }

/// Volatile, or the vectoriser may scatter colliding updates and lose some.
template <class T>
FN void team_add(T& target, T x) {
    *static_cast<volatile T*>(&target) = target + x;
}

}  // namespace trine::kernel
