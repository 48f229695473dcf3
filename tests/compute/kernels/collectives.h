// Each team keeps the positive values of its row, in order, sums them, and adds them to a histogram.
#ifndef TRINE_TESTS_COMPUTE_KERNELS_COLLECTIVES_H
#define TRINE_TESTS_COMPUTE_KERNELS_COLLECTIVES_H

#include "compute/dialect/types.h"

BEGIN_KERNEL_TYPES
CONST int BINS = 16, ROW = 384;

struct CollectivesArgs {
    CONST_PTR(int) values;  // [team, ROW]
    PTR(int) kept;          // [team, ROW]
    PTR(float) sums;        // [team]
    PTR(int) any_zero;      // [team]
    PTR(int) histogram;     // [BINS]
    int bin_of[BINS * 2];   // for each value; makes the arguments large
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
LARGE_ARGUMENTS(CollectivesArgs)

SHARED(int, bins, BINS)

FN void run() {
    int row = team() * ROW;
    FOR_LANES(i, 0, BINS) bins[i] = 0;

    int count = 0;
    bool zero = false;
    FOR_ROUNDS(i, ROW) {
        int value = i < ROW ? args.values.at[row + i] : -1;
        int place = team_append(int(value > 0), count);
        if (value > 0) SCRATCH(place) = float(value);
        zero = zero || value == 0;
    }
    team_sync();

    float sum = 0.0f;
    FOR_LANES(i, 0, count) {
        int value = int(SCRATCH(i));
        args.kept.at[row + i] = value;
        team_add(bins[args.bin_of[value]], 1);
        sum += SCRATCH(i);
    }
    sum = team_sum(sum);
    zero = team_any(zero);
    team_sync();

    FOR_LANES(i, 0, BINS) atomic_add(args.histogram.at[i], bins[i]);
    if (lane() == 0) {
        args.sums.at[team()] = sum;
        args.any_zero.at[team()] = int(zero);
    }
}
#endif
#endif
