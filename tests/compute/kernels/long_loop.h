// Steps a linear congruential generator many times.
#ifndef TRINE_TESTS_COMPUTE_KERNELS_LONG_LOOP_H
#define TRINE_TESTS_COMPUTE_KERNELS_LONG_LOOP_H

#include "compute/dialect/types.h"

BEGIN_KERNEL_TYPES
CONST uint MULTIPLIER = 1664525u, INCREMENT = 1013904223u;

struct LongLoopArgs {
    PTR(uint) result;
    int trips, unused;
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
ARGUMENTS(LongLoopArgs)

FN void run() {
    uint state = 1u;
    for (int i = 0; i < args.trips; ++i) state = state * MULTIPLIER + INCREMENT;
    if (lane() == 0) args.result.at[0] = state;
}
#endif
#endif
