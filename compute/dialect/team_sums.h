// TEAM_SUMS exact 64-bit sums in shared memory, which any lane may add to. Define that constant, and then include this.
#include "compute/dialect/wide.h"

#if defined(__cplusplus) && !defined(__CUDACC__)

SHARED(std::uint64_t, team_sums, TEAM_SUMS)

FN void clear_sum(int at) { team_sums[at] = 0; }
FN void add_to_sum(int at, int64 x) { team_sums[at] += std::uint64_t(x); }
FN int64 sum_at(int at) { return int64(team_sums[at]); }

#else

// GPUs add 32-bit integers in shared memory directly, and anything else by retrying. So a sum is two words. The low one
// starts half full, and then small terms of either sign seldom touch the high one.
CONST uint HALF_FULL = 0x80000000u;
SHARED(uint, low_sums, TEAM_SUMS)
SHARED(uint, high_sums, TEAM_SUMS)

FN void clear_sum(int at) {
    low_sums[at] = HALF_FULL;
    high_sums[at] = 0u;
}

FN void add_to_sum(int at, int64 x) {
    if (x == 0) return;
    uint low = uint(x);
#ifdef __CUDACC__
    uint before = atomic_add(low_sums[at], low);
#else
    uint before = team_add(low_sums[at], low);
#endif
    uint high = uint(x >> 32) + uint(before + low < low);
    if (high != 0u) team_add(high_sums[at], high);
}

FN int64 sum_at(int at) { return (int64(int(high_sums[at])) << 32) + int64(low_sums[at]) - int64(HALF_FULL); }

#endif
