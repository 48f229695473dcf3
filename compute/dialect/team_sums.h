// TEAM_SUMS exact 64-bit sums in shared memory, which any lane may add to. Define that constant, and then include this.
//
// add_to_sum is start_adding, and then finish_adding with the carry that it returns. A carry is seldom other than 0,
// and then needs no finishing. So a hot loop starts many additions, and branches once for all their carries.
#ifndef TRINE_COMPUTE_DIALECT_TEAM_SUMS_H
#define TRINE_COMPUTE_DIALECT_TEAM_SUMS_H

#include "compute/dialect/wide.h"

#if defined(__cplusplus) && !defined(__CUDACC__)

SHARED(std::uint64_t, team_sums, TEAM_SUMS)

FN void clear_sum(int at) { team_sums[at] = 0; }
FN int64 sum_at(int at) { return int64(team_sums[at]); }

FN uint start_adding(int at, int64 x) {
    team_sums[at] += std::uint64_t(x);
    return 0;
}

FN void finish_adding(int /*at*/, uint /*carry*/) {}

// The nearest integer to x, which must be below 2^51 in size. Adding 1.5 * 2^52 leaves it in the low bits of a double.
// Unlike a conversion, that vectorises without AVX-512.
FN int64 nearest_integer(real x) {
    constexpr double shifter = 0x1.8p52;
    return int64(__builtin_bit_cast(std::uint64_t, x + shifter) - __builtin_bit_cast(std::uint64_t, shifter));
}

#else

// GPUs add 32-bit integers in shared memory natively, and anything else by a compare-and-swap loop. So a sum is two
// words. The low word starts at 2^31, so small terms of either sign seldom carry into the high word.
CONST uint LOW_WORD_BIAS = 0x80000000u;
SHARED(uint, low_sums, TEAM_SUMS)
SHARED(uint, high_sums, TEAM_SUMS)

FN void clear_sum(int at) {
    low_sums[at] = LOW_WORD_BIAS;
    high_sums[at] = 0u;
}

#ifdef __CUDACC__
FN uint add_to_low_sum(int at, uint x) { return atomicAdd(&low_sums[at], x); }
FN int64 nearest_integer(real x) { return llrint(x); }
#else
FN uint add_to_low_sum(int at, uint x) { return team_add(low_sums[at], x); }
FN int64 nearest_integer(real x) { return int64(roundEven(x)); }
#endif

FN uint start_adding(int at, int64 x) { return uint((x + int64(add_to_low_sum(at, uint(x)))) >> 32); }
FN void finish_adding(int at, uint carry) { team_add(high_sums[at], carry); }
FN int64 sum_at(int at) { return (int64(int(high_sums[at])) << 32) + int64(low_sums[at]) - int64(LOW_WORD_BIAS); }

#endif

FN void add_to_sum(int at, int64 x) {
    uint carry = start_adding(at, x);
    if (carry != 0u) finish_adding(at, carry);
}

#endif
