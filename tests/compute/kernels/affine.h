// values = scale * values + offset
#ifndef TRINE_TESTS_COMPUTE_KERNELS_AFFINE_H
#define TRINE_TESTS_COMPUTE_KERNELS_AFFINE_H

#include "compute/dialect/types.h"

BEGIN_KERNEL_TYPES
CONST int AFFINE_PER_TEAM = 64;

struct AffineArgs {
    PTR(float) values;
    float scale, offset;
    int count, unused;
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
ARGUMENTS(AffineArgs)

FN void run() {
    int first = team() * AFFINE_PER_TEAM;
    FOR_LANES(i, first, min(first + AFFINE_PER_TEAM, args.count)) {
        args.values.at[i] = args.scale * args.values.at[i] + args.offset;
    }
}
#endif
#endif
