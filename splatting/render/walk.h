// Blends each tile's footprints from near to far: with T = 1 at first, colour += c alpha T, and T -= alpha T.
//
// A warp has a tile, and never waits for another. It sifts its bin's list for the footprints that touch the tile, and
// takes them in batches. For a batch, each lane first works out one footprint along the tile's rows, and then all
// lanes blend them all into their own pixels.
//
// Footprints whose pairs found no room are the farthest. The warp sifts all of those after its list, which is slow but
// loses nothing.
//
// The kernel that includes this says what a pixel starts from and becomes, with these functions of pixel k and of
// place i in a batch:
//
//   begin_pixel(k, index), end_pixel(k, index)   index is in [view, y, x], or -1 outside the image
//   note_footprint(i, footprint, slot)           as it enters the batch
//   track(i, k, weight)                          before the footprint is blended
//   leave_footprint(i)                           after it is, with the whole warp; on coarse tiles only
//   merge_pixel(k, distance)                     with that of another squad, whose values warp_shuffle_xor gives
//   is_open(i, k)                                whether the footprint, and anything behind it, may be seen
#ifndef TRINE_SPLATTING_RENDER_WALK_H
#define TRINE_SPLATTING_RENDER_WALK_H

CONST int GROUP = 8;  // of a batch, that a squad blends in one trip
CONST int TRIP = GROUP * SQUADS;
CONST int ROW = BATCH + 2;  // padded, so that a tile's rows are in different banks
CONST int SIFTED = 4;       // by a lane at once, so that their loads overlap
CONST int RING = 256;       // holds a batch and a sifting

SHARED(uint, waiting, WARPS* RING)  // slots
// A row's start and peak. In its pixel x, the power is peak - (start + across x)^2.
SHARED(vec2, rows, WARPS* TILE_SIDE* ROW)
SHARED(vec4, colour_across, WARPS* BATCH)

float columns[RUN];
int taken, queued;  // slots that have left and entered the ring

FN int own_squad() { return int(uint(warp_lane()) / uint(SQUAD_LANES)); }
FN int own_x() { return warp_lane() * PIXELS & (TILE_SIDE - 1); }
FN int own_y() { return int(uint(warp_lane() * PIXELS) / uint(TILE_SIDE)) & (TILE_SIDE - 1); }

FN int index_of(int k) {
    int x = tile_x + own_x() + k % RUN, y = tile_y + own_y() + k / RUN;
    return x < args.listing.width && y < args.listing.height ? (view * args.listing.height + y) * args.listing.width + x
                                                             : -1;
}

FN void enqueue(bool touches, uint slot) {
    uint votes = warp_ballot(touches);
    int place = queued + bitCount(votes & ((1u << warp_lane()) - 1u));
    if (touches) waiting[warp() * RING + (place & (RING - 1))] = slot;
    queued += bitCount(votes);
}

FN void sift_list(REF(Slice) list) {
    uint tile = 1u << (BIN_BITS + tile_y % BIN_SIDE / TILE_SIDE * BIN_TILES + tile_x % BIN_SIDE / TILE_SIDE);
    uint keys[SIFTED], slots[SIFTED];
    FOR_OWNED(k, SIFTED) {
        int pair = list.first + k * WARP + warp_lane();
        keys[k] = pair < list.end ? args.listing.keys.at[pair] : 0u;
        slots[k] = pair < list.end ? args.listing.pair_slots.at[pair] : 0u;
    }
    FOR_OWNED(k, SIFTED) enqueue((keys[k] & tile) != 0u, slots[k]);
    list.first += SIFTED * WARP;
}

FN void sift_unlisted(REF(Slice) ranks) {
    int rank = min(ranks.first + warp_lane(), ranks.end - 1);
    Box box = unpack_box(args.listing.ranked_boxes.at[rank]);
    bool touches = ranks.first + warp_lane() < ranks.end && uint(tile_x / BIN_SIDE - box.x) < uint(box.columns) &&
                   uint(tile_y / BIN_SIDE - box.y) < uint(box.rows);
    uint slot = 0u;
    if (touches) {
        slot = args.listing.ranked_slots.at[rank];
        touches = int(slot) / args.listing.bins.slots_per_view == view &&
                  (tiles_in_row(outline_of(load_footprint(args.listing.footprints, slot)), tile_x, tile_y, TILE_SIDE) &
                   1u) != 0u;
    }
    enqueue(touches, slot);
    ranks.first += WARP;
}

// Places past `count` get the last footprint, made invisible.
FN void prepare_batch(int count) {
    for (int i = warp_lane(); i < (count + TRIP - 1) / TRIP * TRIP; i += WARP) {
        uint slot = waiting[warp() * RING + ((taken + min(i, count - 1)) & (RING - 1))];
        Footprint f = load_footprint(args.listing.footprints, slot);
        float x = float(tile_x) + 0.5f - f.centre.x, first_y = float(tile_y) + 0.5f - f.centre.y;
        float peak = i < count ? f.peak + (POWER_BIAS - LOG2_MOST_ALPHA) : 2.0f * LEAST_POWER;
        FOR_OWNED(row, TILE_SIDE) {
            float y = first_y + float(row), v = f.down * y;
            rows[(warp() * TILE_SIDE + row) * ROW + i] = vec2(f.across * (x - f.shear * y), peak - v * v);
        }
        colour_across[warp() * BATCH + i] = vec4(MOST_ALPHA * f.colour, f.across);
        note_footprint(warp() * BATCH + i, f, slot);
    }
    taken += count;
}

FN vec2 line_of(int i, int row) { return rows[(warp() * TILE_SIDE + own_y() + row) * ROW + i]; }

FN float alpha_of(int i, int row, int x, vec2 line, float across) {
    float u = line.x + across * columns[x];
    return alpha_at(line.y - u * u, !is_open(warp() * BATCH + i, row * RUN + x));
}

FN void blend_pixel(int i, int k, vec3 colour, float alpha) {
    float weight = alpha * through[k];
    track(warp() * BATCH + i, k, weight);
    red[k] += weight * colour.x;
    green[k] += weight * colour.y;
    blue[k] += weight * colour.z;
    through[k] -= MOST_ALPHA * weight;
}

FN void blend_footprint(int i) {
    vec4 c = colour_across[warp() * BATCH + i];
    FOR_OWNED(row, ROWS) {
        vec2 line = line_of(i, row);
        FOR_OWNED(x, RUN) blend_pixel(i, row * RUN + x, vec3(c), alpha_of(i, row, x, line, c.w));
    }
    leave_footprint(warp() * BATCH + i);
}

#ifdef FINE
#include "splatting/render/squads.h"
#else
FN void blend_in_squads(int) {}
FN void merge_squads() {}
#endif

FN void blend_batch(int count) {
    NO_UNROLL for (int first = 0; first < count; first += TRIP) {
        if (SQUADS > 1) {
            blend_in_squads(first + own_squad() * GROUP);
        } else {
            FOR_OWNED(j, GROUP) blend_footprint(first + j);
        }
    }
}

FN bool is_finished(int last) {
    bool open = false;
    FOR_OWNED(k, PIXELS) open = open || (through[k] >= OPAQUE && is_open(warp() * BATCH + last, k));
    return warp_ballot(open) == 0u;
}

FN void blend_tile(Slice list) {
    Slice unlisted = args.listing.unlisted.at[0];
    taken = queued = 0;
    FOR_OWNED(k, PIXELS) {
        through[k] = index_of(k) >= 0 ? 1.0f : 0.0f;
        red[k] = green[k] = blue[k] = 0.0f;
        begin_pixel(k, index_of(k));
    }
    for (bool finished = tile_x >= args.listing.width || tile_y >= args.listing.height; !finished;) {
        while (queued - taken < BATCH && list.first < list.end) sift_list(list);
        while (queued - taken < BATCH && unlisted.first < unlisted.end) sift_unlisted(unlisted);
        int count = min(queued - taken, BATCH);
        if (count == 0) break;
        warp_sync();
        prepare_batch(count);
        warp_sync();
        blend_batch(count);
        finished = is_finished(count - 1);
    }
    merge_squads();
    FOR_OWNED(k, PIXELS) {
        if (own_squad() == 0 && index_of(k) >= 0) end_pixel(k, index_of(k));
    }
}

FN BinList list_in_turn(int turn) {
    int place = turn, before = 0;
    FOR_OWNED(k, CLASSES) {
        if (turn >= before) place = k * args.listing.bins.count + turn - before;
        before += args.listing.class_sizes.at[k];
    }
    return args.listing.lists.at[place];
}

FN void run() {
    BinGrid bins = args.listing.bins;
    BinList list = list_in_turn(team() / TEAMS_PER_BIN);
    int bin = list.bin % bins.per_view, part = team() % TEAMS_PER_BIN, parts = BIN_TILES / TEAM_TILES;
    view = list.bin / bins.per_view;
    FOR_OWNED(x, RUN) columns[x] = float(own_x() + x);
    for (int tile = warp(); tile < TEAM_TILES * TEAM_TILES; tile += WARPS) {
        tile_x = bin % bins.across * BIN_SIDE + (part % parts * TEAM_TILES + tile % TEAM_TILES) * TILE_SIDE;
        tile_y = bin / bins.across * BIN_SIDE + (part / parts * TEAM_TILES + tile / TEAM_TILES) * TILE_SIDE;
        blend_tile(list.pairs);
    }
}

#endif
