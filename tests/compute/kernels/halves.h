// Packs pairs of floats as halves, and squares them in half precision, through owned arrays.
#ifndef TRINE_TESTS_COMPUTE_KERNELS_HALVES_H
#define TRINE_TESTS_COMPUTE_KERNELS_HALVES_H

#include "compute/dialect/types.h"

BEGIN_KERNEL_TYPES
CONST int HALVES_PER_TEAM = 256;

struct HalvesArgs {
    CONST_PTR(vec2) values;
    PTR(uint) packed_values;
    PTR(vec2) squares;
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
ARGUMENTS(HalvesArgs)

CONST int OWNED = HALVES_PER_TEAM / LANES;

FN int item(int k) { return team() * HALVES_PER_TEAM + k * LANES + lane(); }

FN void run() {
    uint words[OWNED];
    FOR_OWNED(k, OWNED) words[k] = packFloat2x16(to_half2(args.values.at[item(k)]));
    FOR_OWNED(k, OWNED) {
        half2 value = unpackFloat2x16(words[k]);
        args.packed_values.at[item(k)] = words[k];
        args.squares.at[item(k)] = to_vec2(value * value);
    }
}
#endif
#endif
