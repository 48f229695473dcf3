// Makes a pair of each footprint and each bin in its box, from near to far. A footprint's rank is its place in that
// order, and a team has a chunk of ranks. Between the two stages, the host queues a scan of the chunks.
#include "compute/kernels/wide_sum.h"
#include "splatting/render/footprint.h"

BEGIN_KERNEL_TYPES
CONST int COUNT_PAIRS = 0, WRITE_PAIRS = 1;

struct PairArgs {
    CONST_PTR(int) seen;
    CONST_PTR(uint) slots;  // [rank]
    CONST_PTR(PackedFootprint) footprints;
    CONST_PTR(uint) boxes;
    CONST_PTR(WideSum) total;
    PTR(uint) ranked_boxes;
    PTR(uint) chunk_pairs;  // how many; after the scan, where they begin
    PTR(Slice) unlisted;    // the ranks whose pairs have no room
    PTR(int) pair_count;
    PTR(WideSum) most_pairs;  // that any frame has needed
    PTR(int) class_sizes;     // which are cleared
    PTR(uint) keys;
    PTR(uint) pair_slots;
    BinGrid bins;
    int capacity, stage;
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
ARGUMENTS(PairArgs)

SHARED(int, firsts, CHUNK)  // each footprint's first pair, within the chunk
SHARED(uint, chunk_boxes, CHUNK)
SHARED(uint, chunk_slots, CHUNK)
SHARED(int, first_bins, CHUNK)
SHARED(Outline, outlines, CHUNK)

FN int area_of(uint box) { return unpack_box(box).columns * unpack_box(box).rows; }

FN void count_pairs() {
    int pairs = 0;
    FOR_ROUNDS(i, CHUNK) {
        int rank = team() * CHUNK + i, area = 0;
        if (rank < args.seen.at[0]) {
            uint box = args.boxes.at[args.slots.at[rank]];
            args.ranked_boxes.at[rank] = box;
            area = area_of(box);
        }
        team_append(area, pairs);
    }
    if (lane() == 0) args.chunk_pairs.at[team()] = uint(pairs);
    FOR_LANES(i, 0, team() == 0 ? CLASSES : 0) args.class_sizes.at[i] = 0;
}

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
            first_bins[i] = int(slot / uint(args.bins.slots_per_view)) * args.bins.per_view;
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
    int x = box.x + index - row * box.columns, y = box.y + row;
    uint key = uint(first_bins[owner] + y * args.bins.across + x);
    UNROLL for (int k = 0; k < BIN_TILES; ++k) {
        key |= tiles_in_row(outline, x * BIN_SIDE, y * BIN_SIDE + k * TILE_SIDE) << (BIN_BITS + k * BIN_TILES);
    }
    return key;
}

// Lanes take pairs rather than footprints, so they share the work of a large one.
FN void write_pairs() {
    int listed = fit_pairs();
    if (team() * CHUNK >= listed) return;
    int pairs = load_chunk(listed), start = int(args.chunk_pairs.at[team()]);
    FOR_LANES(pair, 0, pairs) {
        int owner = owner_of(pair);
        args.keys.at[start + pair] = key_of(owner, pair - firsts[owner]);
        args.pair_slots.at[start + pair] = chunk_slots[owner];
    }
}

FN void run() {
    if (args.stage == COUNT_PAIRS) count_pairs();
    if (args.stage == WRITE_PAIRS) write_pairs();
}
#endif
