// Counts the bins in the boxes of a chunk of ranks. A footprint's rank is its place in the order from near to far.
#ifndef TRINE_SPLATTING_RENDER_COUNT_PAIRS_H
#define TRINE_SPLATTING_RENDER_COUNT_PAIRS_H

#include "splatting/render/footprint.h"

BEGIN_KERNEL_TYPES
CONST int COUNTED_CHUNKS = 4;  // by a team

struct CountPairsArgs {
    CONST_PTR(int) seen;
    CONST_PTR(uint) slots;  // [rank]
    CONST_PTR(uint) boxes;
    PTR(uint) ranked_boxes;
    PTR(uint) chunk_pairs;
    PTR(int) class_sizes;  // which are cleared
    int chunks, unused;
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
ARGUMENTS(CountPairsArgs)

CONST int GATHERED = 8;  // by a lane at once, so that their loads overlap

FN int count_run(int first, int end) {
    uint boxes[GATHERED];
    FOR_OWNED(k, GATHERED) boxes[k] = args.boxes.at[args.slots.at[min(first + k * WARP + warp_lane(), end - 1)]];
    int pairs = 0;
    FOR_OWNED(k, GATHERED) {
        int rank = first + k * WARP + warp_lane();
        if (rank >= end) continue;
        args.ranked_boxes.at[rank] = boxes[k];
        pairs += area_of(boxes[k]);
    }
    return warp_sum(pairs);
}

FN void run() {
    int end_chunk = min((team() + 1) * COUNTED_CHUNKS, args.chunks);
    for (int chunk = team() * COUNTED_CHUNKS + warp(); chunk < end_chunk; chunk += WARPS) {
        int end = min((chunk + 1) * CHUNK, args.seen.at[0]), pairs = 0;
        NO_UNROLL for (int first = chunk * CHUNK; first < end; first += GATHERED * WARP) pairs += count_run(first, end);
        if (warp_lane() == 0) args.chunk_pairs.at[chunk] = uint(pairs);
    }
    FOR_LANES(i, 0, team() == 0 ? CLASSES : 0) args.class_sizes.at[i] = 0;
}
#endif
#endif
