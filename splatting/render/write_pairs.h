// Duplicates each footprint into one pair for each bin of its rectangle, from front to back, and finds the pairs' tile
// masks. A team has a chunk of ranks.
#ifndef TRINE_SPLATTING_RENDER_WRITE_PAIRS_H
#define TRINE_SPLATTING_RENDER_WRITE_PAIRS_H

#include "compute/kernels/wide_sum.h"
#include "splatting/render/bins.h"

BEGIN_KERNEL_TYPES
struct WritePairsArgs {
    CONST_PTR(int) visible_count;  // one element: the number of ranks
    CONST_PTR(uint) slots;         // [rank]
    CONST_PTR(uint) ranked_rects;
    CONST_PTR(PackedFootprint) footprints;
    CONST_PTR(uint) chunk_pairs;  // [chunk]: the offset of its first pair
    CONST_PTR(WideSum) total;
    PTR(Slice) overflow;  // the ranks whose pairs do not fit in `capacity`
    PTR(int) pair_count;
    PTR(WideSum) max_pairs;  // the most pairs that any frame has needed
    PTR(uint) keys;
    PTR(uint) pair_slots;
    BinGrid bins;
    int tile_side, view_bits;
    int capacity, unused;
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
ARGUMENTS(WritePairsArgs)

SHARED(int, first_pairs, CHUNK)  // each footprint's first pair, within the chunk
SHARED(uint, chunk_rects, CHUNK)
SHARED(uint, chunk_slots, CHUNK)
SHARED(int, view_keys, CHUNK)  // the key of bin 0 in each footprint's view
SHARED(Ellipse, ellipses, CHUNK)

// Returns how many ranks have room for their pairs: all of them, or else a number of whole chunks. Every team finds the
// same answer, and the first stores it. The search runs forward a warp of chunks at a time: the 32-bit offsets may wrap
// around, but not that soon after the first chunk that does not fit.
FN int ranks_that_fit() {
    WideSum total = args.total.at[0];
    int fitting = args.visible_count.at[0];
    uint pairs = total.low;
    if (total.high != 0u || total.low > uint(args.capacity)) {
        // chunks_begun counts the chunks whose offset is within the capacity. All but the last of those fit.
        int chunks = (fitting + CHUNK - 1) / CHUNK, chunks_begun = 0;
        for (int first = 0; first == chunks_begun; first += WARP) {
            int chunk = first + warp_lane();
            chunks_begun += bitCount(warp_ballot(chunk < chunks && args.chunk_pairs.at[chunk] <= uint(args.capacity)));
        }
        fitting = (chunks_begun - 1) * CHUNK;
        pairs = args.chunk_pairs.at[chunks_begun - 1];
    }
    if (team() == 0 && lane() == 0) {
        Slice overflow = {fitting, args.visible_count.at[0]};
        args.overflow.at[0] = overflow;
        args.pair_count.at[0] = int(pairs);
        WideSum most = args.max_pairs.at[0];
        if (total.high == most.high ? total.low > most.low : total.high > most.high) args.max_pairs.at[0] = total;
    }
    return fitting;
}

// Loads the chunk's footprints into shared memory, and returns their number of pairs.
FN int load_chunk(int fitting) {
    int pairs = 0;
    FOR_ROUNDS(i, CHUNK) {
        int rank = team() * CHUNK + i, area = 0;
        if (rank < fitting) {
            uint slot = args.slots.at[rank], rect = args.ranked_rects.at[rank];
            ellipses[i] = ellipse_of(load_footprint(args.footprints, slot));
            chunk_slots[i] = slot;
            chunk_rects[i] = rect;
            view_keys[i] = bin_key(int(slot / uint(args.bins.slots_per_view)), 0, args.bins.per_view, args.view_bits);
            area = bins_in_rect(rect);
        }
        first_pairs[i] = team_append(area, pairs);
    }
    team_sync();
    return pairs;
}

// A binary search for the footprint that a pair of the chunk belongs to.
FN int owner_of(int pair) {
    int owner = 0;
    UNROLL for (int stride = CHUNK / 2; stride > 0; stride /= 2) owner +=
        first_pairs[owner + stride] <= pair ? stride : 0;
    return owner;
}

// The key of footprint `owner`'s pair number `index`, which counts the bins of its rectangle row by row.
FN uint key_of(int owner, int index) {
    Ellipse ellipse = ellipses[owner];
    BinRect rect = unpack_rect(chunk_rects[owner]);
    int row = int((float(index) + 0.5f) / float(rect.columns));
    int x = rect.x + index - row * rect.columns, y = rect.y + row, side = args.tile_side;
    uint key = uint(view_keys[owner] + ((y * args.bins.columns + x) << args.view_bits));
    float middle = ellipse.centre.y / float(side) - float(y * BIN_TILES), reach = ellipse.half_height / float(side);
    int first = int(clamp(middle - reach, 0.0f, float(BIN_TILES - 1)));
    int last = int(clamp(middle + reach, 0.0f, float(BIN_TILES - 1)));
    FOR_RANGE(k, first, last + 1) {  // the rows of tiles that it may reach, which for most is one
        key |= tile_mask_of_row(ellipse, x * BIN_TILES * side, (y * BIN_TILES + k) * side, side)
               << (BIN_BITS + k * BIN_TILES);
    }
    return key;
}

// Load balancing: lanes take pairs rather than footprints, so they share the work of a large footprint.
FN void run() {
    int fitting = ranks_that_fit();
    if (team() * CHUNK >= fitting) return;
    int pairs = load_chunk(fitting), start = int(args.chunk_pairs.at[team()]);
    ASSERT(start + pairs <= args.capacity);
    FOR_LANES(pair, 0, pairs) {
        int owner = owner_of(pair);
        args.keys.at[start + pair] = key_of(owner, pair - first_pairs[owner]);
        args.pair_slots.at[start + pair] = chunk_slots[owner];
    }
}
#endif
#endif
