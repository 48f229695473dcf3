// Counts the pairs of each chunk of ranks: one for each bin in each footprint's rectangle. A warp has a chunk. It also
// gathers the rectangles into the order of rank.
#ifndef TRINE_SPLATTING_RENDER_COUNT_PAIRS_H
#define TRINE_SPLATTING_RENDER_COUNT_PAIRS_H

#include "splatting/render/bins.h"

BEGIN_KERNEL_TYPES
CONST int COUNTED_CHUNKS = 4;  // chunks that one team counts

struct CountPairsArgs {
    CONST_PTR(int) visible_count;
    CONST_PTR(uint) slots;   // [rank]
    CONST_PTR(uint) rects;   // [slot]
    PTR(uint) ranked_rects;  // [rank]
    PTR(uint) chunk_pairs;   // [chunk]
    PTR(int) bucket_sizes;   // cleared here, for find_lists.h
    int chunks, unused;
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
ARGUMENTS(CountPairsArgs)

CONST int GATHERED = 8;  // rectangles that a lane loads together, so that the loads overlap

// Counts up to GATHERED ranks for each lane, from `first`.
FN int count_ranks(int first, int end) {
    uint rects[GATHERED];
    FOR_OWNED(k, GATHERED) rects[k] = args.rects.at[args.slots.at[min(first + k * WARP + warp_lane(), end - 1)]];
    int pairs = 0;
    FOR_OWNED(k, GATHERED) {
        int rank = first + k * WARP + warp_lane();
        if (rank >= end) continue;
        args.ranked_rects.at[rank] = rects[k];
        pairs += bins_in_rect(rects[k]);
    }
    return warp_sum(pairs);
}

FN void run() {
    int end_chunk = min((team() + 1) * COUNTED_CHUNKS, args.chunks);
    for (int chunk = team() * COUNTED_CHUNKS + warp(); chunk < end_chunk; chunk += WARPS) {
        int end = min((chunk + 1) * CHUNK, args.visible_count.at[0]), pairs = 0;
        NO_UNROLL for (int first = chunk * CHUNK; first < end; first += GATHERED * WARP) pairs +=
            count_ranks(first, end);
        if (warp_lane() == 0) args.chunk_pairs.at[chunk] = uint(pairs);
    }
    FOR_LANES(i, 0, team() == 0 ? LENGTH_BUCKETS : 0) args.bucket_sizes.at[i] = 0;
}
#endif
#endif
