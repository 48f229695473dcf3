// Per-tile culling. A warp scans its bin's list, and queues the slots of the footprints that touch its own tile in a
// ring buffer, from front to back.
#ifndef TRINE_SPLATTING_RENDER_TILE_QUEUE_H
#define TRINE_SPLATTING_RENDER_TILE_QUEUE_H

#include "splatting/render/output.h"

CONST int PAIRS_AT_ONCE = 4;  // that a lane loads together, so that the loads overlap
CONST int RING = 256;         // more than BATCH + (PAIRS_AT_ONCE + 1) WARP

SHARED(uint, ring, WARPS* RING)
int ring_head, ring_tail;  // how many slots have left the ring, and have entered it

FN int queued() { return ring_tail - ring_head; }
FN uint queued_slot(int i) { return ring[warp() * RING + ((ring_head + i) & (RING - 1))]; }

// Stream compaction over the warp, in lane order. To save a branch, the other lanes store too, in the free places
// before the head.
FN void enqueue(bool touches, uint slot) {
    uint votes = warp_ballot(touches);
    int place = touches ? ring_tail + bitCount(votes & ((1u << warp_lane()) - 1u)) : ring_head - 1 - warp_lane();
    ring[warp() * RING + (place & (RING - 1))] = slot;
    ring_tail += bitCount(votes);
    ASSERT(queued() <= RING - WARP);
}

// Consumes the first pairs of `list`, and tests this tile's bit of their masks.
FN void cull_pairs(REF(Slice) list) {
    uint tile = 1u << (BIN_BITS + tile_y % BIN_SIDE / TILE_SIDE * BIN_TILES + tile_x % BIN_SIDE / TILE_SIDE);
    uint keys[PAIRS_AT_ONCE], slots[PAIRS_AT_ONCE];
    FOR_OWNED(k, PAIRS_AT_ONCE) {
        int pair = list.first + k * WARP + warp_lane();
        keys[k] = pair < list.end ? args.binned.keys.at[pair] : 0u;
        slots[k] = pair < list.end ? args.binned.pair_slots.at[pair] : 0u;
    }
    FOR_OWNED(k, PAIRS_AT_ONCE) enqueue((keys[k] & tile) != 0u, slots[k]);
    list.first += PAIRS_AT_ONCE * WARP;
}

// Consumes the first of the ranks that have no pairs, and tests their footprints against this tile directly.
FN void cull_overflow(REF(Slice) ranks) {
    int rank = min(ranks.first + warp_lane(), ranks.end - 1);
    BinRect rect = unpack_rect(args.binned.ranked_rects.at[rank]);
    bool touches = ranks.first + warp_lane() < ranks.end && uint(tile_x / BIN_SIDE - rect.x) < uint(rect.columns) &&
                   uint(tile_y / BIN_SIDE - rect.y) < uint(rect.rows);
    uint slot = 0u;
    if (touches) {
        slot = args.binned.ranked_slots.at[rank];
        touches =
            int(slot) / args.binned.bins.slots_per_view == view &&
            (tile_mask_of_row(ellipse_of(load_footprint(args.binned.footprints, slot)), tile_x, tile_y, TILE_SIDE) &
             1u) != 0u;
    }
    enqueue(touches, slot);
    ranks.first += WARP;
}

#endif
