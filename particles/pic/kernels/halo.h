// Moves some planes of a vector's three components between the grid and a message. It works on words, so on either
// precision; only to add does it see the sums that they are.
#ifndef TRINE_PARTICLES_PIC_KERNELS_HALO_H
#define TRINE_PARTICLES_PIC_KERNELS_HALO_H

#include "compute/dialect/wide.h"

BEGIN_KERNEL_TYPES
CONST int PACK_HALO = 0, UNPACK_HALO = 1, ADD_HALO = 2, CLEAR_HALO = 3;
CONST int HALO_ITEMS_PER_TEAM = 2048;

struct HaloArgs {
    PTR(uint) words[3];
    PTR(uint) message;  // [component][word]
    PTR(int64) sums[3];
    CONST_PTR(int64) message_sums;
    int action, items;  // of each component: words, or sums to add
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
ARGUMENTS(HaloArgs)

FN void run() {
    int first = team() * HALO_ITEMS_PER_TEAM, end = min(first + HALO_ITEMS_PER_TEAM, args.items);
    UNROLL for (int c = 0; c < 3; ++c) {
        int packed = c * args.items;
        if (args.action == PACK_HALO) {
            FOR_LANES(i, first, end) args.message.at[packed + i] = args.words[c].at[i];
        } else if (args.action == UNPACK_HALO) {
            FOR_LANES(i, first, end) args.words[c].at[i] = args.message.at[packed + i];
        } else if (args.action == ADD_HALO) {
            FOR_LANES(i, first, end) args.sums[c].at[i] += args.message_sums.at[packed + i];
        } else {
            FOR_LANES(i, first, end) args.words[c].at[i] = 0u;
        }
    }
}
#endif
#endif
