// Packs pairs of floats as halves, and unpacks them again, through owned arrays.
#ifndef TRINE_TESTS_COMPUTE_KERNELS_HALVES_H
#define TRINE_TESTS_COMPUTE_KERNELS_HALVES_H

#include "compute/dialect/types.h"

BEGIN_KERNEL_TYPES
CONST int HALVES_PER_TEAM = 256;

struct HalvesArgs {
    CONST_PTR(vec2) values;
    PTR(uint) packed_values;
    PTR(vec2) unpacked_values;
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
ARGUMENTS(HalvesArgs)

CONST int OWNED = HALVES_PER_TEAM / LANES;

FN int item(int k) { return team() * HALVES_PER_TEAM + k * LANES + lane(); }

FN void run() {
    uint words[OWNED];
    FOR_OWNED(k, OWNED) words[k] = packHalf2x16(args.values.at[item(k)]);
    FOR_OWNED(k, OWNED) {
        args.packed_values.at[item(k)] = words[k];
        args.unpacked_values.at[item(k)] = unpackHalf2x16(words[k]);
    }
}
#endif
#endif
