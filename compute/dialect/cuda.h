// The dialect on CUDA: a team is a block, or one warp of a block that holds several teams.
#pragma once

#include "compute/dialect/half.h"

#define FN __device__ __forceinline__
#define STAGE FN
#define ASSERT(condition)
#define UNROLL _Pragma("unroll")
#define NO_UNROLL _Pragma("unroll 1")
#define FOR_LANES(i, begin, end) NO_UNROLL for (int i = (begin) + lane(), i##_end = (end); i < i##_end; i += LANES)
#define FOR_OWNED(k, count) UNROLL for (int k = 0; k < (count); ++k)

// A data member cannot be __shared__, so it points to a function's array that is.
#define SHARED(T, name, count)                     \
    static FN T* name##_storage() {                \
        __shared__ __align__(16) T storage[count]; \
        return storage;                            \
    }                                              \
    T* const name = name##_storage();

// Not a data member, since one array with a computed index would take all the members with it into local memory.
#define DECLARE_THREAD_LOCAL(T) using ThreadLocal = T;
#define THREAD_LOCAL (*static_cast<ThreadLocal*>(thread_local_storage))

namespace trine::kernel {

#ifdef HALF_WARPS
constexpr int WARP = 16;  // so two teams share each of the hardware's warps, and may diverge
#else
constexpr int WARP = 32;
#endif
constexpr int LANES = TEAM_SIZE > 0 ? TEAM_SIZE : TEAM_WARPS* WARP;
constexpr bool FLUSHES_TO_ZERO = true;

// The place of this warp's lanes among the hardware's 32.
FN uint warp_start() { return WARP == 32 ? 0 : threadIdx.y % 2 * WARP; }
FN uint warp_mask() { return ~0U >> (32 - WARP) << warp_start(); }

extern __shared__ __align__(16) float block_scratch[];

// A shuffle tells the compiler that all lanes have the same value, which can then stay in a uniform register.
FN int uniform(uint x) { return WARP == 32 ? __shfl_sync(warp_mask(), int(x), 0) : int(x); }

// It passes through a shuffle as a whole address, so that an access adds one uniform register to its offset.
FN float* scratch_of_team() {
    uint bytes;
    asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(bytes));
    const auto address = uint(__cvta_generic_to_shared(block_scratch)) + threadIdx.y * (bytes / blockDim.y);
    return static_cast<float*>(__cvta_shared_to_generic(uniform(address)));
}

struct TeamBase {
    struct ThreadLocal {};
    void* thread_local_storage = nullptr;
    const int team_in_block = MAX_TEAMS_PER_BLOCK > 1 ? uniform(threadIdx.y) : 0;
    float* const scratch = MAX_TEAMS_PER_BLOCK > 1 ? scratch_of_team() : block_scratch;

    FN int team() const {
        return MAX_TEAMS_PER_BLOCK > 1 ? int(blockIdx.x * blockDim.y) + team_in_block : int(blockIdx.x);
    }
    FN vec4 scratch_load4(int at) const { return reinterpret_cast<const vec4&>(scratch[at]); }
    FN void scratch_store4(int at, vec4 v) const { reinterpret_cast<vec4&>(scratch[at]) = v; }
};

// Programmatic dependent launch: from Hopper on, a kernel may start while the previous one is ending, which hides part
// of the launch latency. It must wait here before it touches memory.
FN void wait_for_previous_kernel() {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

FN int lane() { return int(threadIdx.x); }

FN void block_sync() {
    if (MAX_TEAMS_PER_BLOCK > 1) __syncthreads();
}

FN void team_sync() { LANES == WARP ? __syncwarp(warp_mask()) : __syncthreads(); }

FN void warp_sync() { __syncwarp(warp_mask()); }
FN uint warp_ballot(bool vote) { return (__ballot_sync(warp_mask(), vote) & warp_mask()) >> warp_start(); }

template <class T>
FN T warp_read(T x, int from) {
    return __shfl_sync(warp_mask(), x, from, WARP);
}

template <class T>
FN T warp_sum(T x) {
    UNROLL for (int distance = WARP / 2; distance > 0; distance /= 2) x += __shfl_xor_sync(warp_mask(), x, distance);
    return x;
}

template <class T>
FN T warp_prefix(T x) {
    T inclusive = x;
    UNROLL for (int distance = 1; distance < WARP; distance *= 2) {
        const T below = __shfl_up_sync(warp_mask(), inclusive, distance, WARP);
        if (lane() % WARP >= distance) inclusive += below;
    }
    return inclusive - x;
}

template <class T>
FN T atomic_add(T& target, T x) {
    return atomicAdd(&target, x);
}

template <class T>
FN void team_add(T& target, T x) {
    atomicAdd(&target, x);
}

// <cuda/atomic> has these too, but would add seconds to every kernel's build.
FN int atomic_load(const int& source) {
    int x;
    asm volatile("ld.relaxed.gpu.b32 %0, [%1];" : "=r"(x) : "l"(&source));
    return x;
}

FN void atomic_store(int& target, int x) { asm volatile("st.relaxed.gpu.b32 [%0], %1;" ::"l"(&target), "r"(x)); }
FN int atomic_exchange(int& target, int x) { return atomicExch(&target, x); }

}  // namespace trine::kernel
