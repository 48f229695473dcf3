// Makes a pair of each footprint and each bin in its box, from near to far. A team has a chunk of ranks.
#ifndef TRINE_SPLATTING_RENDER_WRITE_PAIRS_H
#define TRINE_SPLATTING_RENDER_WRITE_PAIRS_H

#include "compute/kernels/wide_sum.h"
#include "splatting/render/footprint.h"

BEGIN_KERNEL_TYPES
struct WritePairsArgs {
    CONST_PTR(int) seen;
    CONST_PTR(uint) slots;  // [rank]
    CONST_PTR(uint) ranked_boxes;
    CONST_PTR(PackedFootprint) footprints;
    CONST_PTR(uint) chunk_pairs;  // where they begin
    CONST_PTR(WideSum) total;
    PTR(Slice) unlisted;  // the ranks whose pairs have no room
    PTR(int) pair_count;
    PTR(WideSum) most_pairs;  // that any frame has needed
    PTR(uint) keys;
    PTR(uint) pair_slots;
    BinGrid bins;
    int tile_side, parted_bits;
    int capacity, unused;
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
ARGUMENTS(WritePairsArgs)

SHARED(int, firsts, CHUNK)  // each footprint's first pair, within the chunk
SHARED(uint, chunk_boxes, CHUNK)
SHARED(uint, chunk_slots, CHUNK)
SHARED(int, first_keys, CHUNK)
SHARED(Outline, outlines, CHUNK)

// The ranks that have room. Starts may wrap around, but not within a warp of the first chunk that has none.
FN int fit_pairs() {
    WideSum total = args.total.at[0];
    int listed = args.seen.at[0];
    uint pairs = total.low;
    if (total.high != 0u || total.low > uint(args.capacity)) {
        int chunks = (listed + CHUNK - 1) / CHUNK, begun = 0;
        for (int first = 0; first == begun; first += WARP) {
            int chunk = first + warp_lane();
            begun += bitCount(warp_ballot(chunk < chunks && args.chunk_pairs.at[chunk] <= uint(args.capacity)));
        }
        listed = (begun - 1) * CHUNK;
        pairs = args.chunk_pairs.at[begun - 1];
    }
    if (team() == 0 && lane() == 0) {
        Slice unlisted = {listed, args.seen.at[0]};
        args.unlisted.at[0] = unlisted;
        args.pair_count.at[0] = int(pairs);
        WideSum most = args.most_pairs.at[0];
        if (total.high == most.high ? total.low > most.low : total.high > most.high) args.most_pairs.at[0] = total;
    }
    return listed;
}

// Returns the chunk's pairs.
FN int load_chunk(int listed) {
    int pairs = 0;
    FOR_ROUNDS(i, CHUNK) {
        int rank = team() * CHUNK + i, area = 0;
        if (rank < listed) {
            uint slot = args.slots.at[rank], box = args.ranked_boxes.at[rank];
            outlines[i] = outline_of(load_footprint(args.footprints, slot));
            chunk_slots[i] = slot;
            chunk_boxes[i] = box;
            first_keys[i] =
                bin_key(int(slot / uint(args.bins.slots_per_view)), 0, args.bins.per_view, args.parted_bits);
            area = area_of(box);
        }
        firsts[i] = team_append(area, pairs);
    }
    team_sync();
    return pairs;
}

FN int owner_of(int pair) {
    int owner = 0;
    UNROLL for (int stride = CHUNK / 2; stride > 0; stride /= 2) owner += firsts[owner + stride] <= pair ? stride : 0;
    return owner;
}

FN uint key_of(int owner, int index) {
    Outline outline = outlines[owner];
    Box box = unpack_box(chunk_boxes[owner]);
    int row = int((float(index) + 0.5f) / float(box.columns));
    int x = box.x + index - row * box.columns, y = box.y + row, side = args.tile_side;
    uint key = uint(first_keys[owner] + ((y * args.bins.across + x) << args.parted_bits));
    UNROLL for (int k = 0; k < BIN_TILES; ++k) {
        key |= tiles_in_row(outline, x * BIN_TILES * side, (y * BIN_TILES + k) * side, side)
               << (BIN_BITS + k * BIN_TILES);
    }
    return key;
}

// Lanes take pairs rather than footprints, so they share the work of a large one.
FN void run() {
    int listed = fit_pairs();
    if (team() * CHUNK >= listed) return;
    int pairs = load_chunk(listed), start = int(args.chunk_pairs.at[team()]);
    FOR_LANES(pair, 0, pairs) {
        int owner = owner_of(pair);
        args.keys.at[start + pair] = key_of(owner, pair - firsts[owner]);
        args.pair_slots.at[start + pair] = chunk_slots[owner];
    }
}
#endif
#endif
