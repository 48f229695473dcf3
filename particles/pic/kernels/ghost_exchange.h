// Packs planes of a vector field into a message for another rank, or unpacks, adds or clears planes of ghost cells.
// Copies work on 32-bit words, and so on any precision. ADD_GHOSTS views the same memory as 64-bit fixed-point sums.
#ifndef TRINE_PARTICLES_PIC_KERNELS_GHOST_EXCHANGE_H
#define TRINE_PARTICLES_PIC_KERNELS_GHOST_EXCHANGE_H

#include "compute/dialect/wide.h"

BEGIN_KERNEL_TYPES
CONST int PACK_GHOSTS = 0, UNPACK_GHOSTS = 1, ADD_GHOSTS = 2, CLEAR_GHOSTS = 3;
CONST int GHOST_ITEMS_PER_TEAM = 2048;

struct GhostExchangeArgs {
    PTR(uint) words[3];
    PTR(uint) message;  // [component][word]
    PTR(int64) sums[3];
    CONST_PTR(int64) message_sums;
    int action, items;  // in each component: words, or for ADD_GHOSTS sums
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
ARGUMENTS(GhostExchangeArgs)

FN void run() {
    int first = team() * GHOST_ITEMS_PER_TEAM, end = min(first + GHOST_ITEMS_PER_TEAM, args.items);
    UNROLL for (int c = 0; c < 3; ++c) {
        int packed = c * args.items;
        if (args.action == PACK_GHOSTS) {
            FOR_LANES(i, first, end) args.message.at[packed + i] = args.words[c].at[i];
        } else if (args.action == UNPACK_GHOSTS) {
            FOR_LANES(i, first, end) args.words[c].at[i] = args.message.at[packed + i];
        } else if (args.action == ADD_GHOSTS) {
            FOR_LANES(i, first, end) args.sums[c].at[i] += args.message_sums.at[packed + i];
        } else {
            FOR_LANES(i, first, end) args.words[c].at[i] = 0u;
        }
    }
}
#endif
#endif
