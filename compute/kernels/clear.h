// Zeroes a short buffer. Between two kernels, this launch costs less than the driver's memset.
#ifndef TRINE_COMPUTE_KERNELS_CLEAR_H
#define TRINE_COMPUTE_KERNELS_CLEAR_H

#include "compute/dialect/types.h"

BEGIN_KERNEL_TYPES
CONST int CLEARED_PER_TEAM = 1024;

struct ClearArgs {
    PTR(uint) words;
    int count, unused;
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
ARGUMENTS(ClearArgs)

FN void run() {
    int first = team() * CLEARED_PER_TEAM;
    FOR_LANES(i, first, min(first + CLEARED_PER_TEAM, args.count)) args.words.at[i] = 0u;
}
#endif
#endif
