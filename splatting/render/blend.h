// Blends each tile's footprints from near to far: with T = 1 at first, colour += c alpha T, and T -= alpha T.
//
// A warp has a tile, and never waits for another. It sifts its bin's list for the footprints that touch the tile, and
// takes them in batches. For a batch, each lane first works out one footprint along the tile's rows, and then all
// lanes blend them all into their own pixels.
//
// Footprints whose pairs found no room are the farthest. The warp sifts all of those after its list, which is slow but
// loses nothing.
#include "splatting/render/footprint.h"

BEGIN_KERNEL_TYPES
CONST int TEAM_TILES = 2;  // on a side
CONST int TEAMS_PER_BIN = (BIN_TILES / TEAM_TILES) * (BIN_TILES / TEAM_TILES);

struct BlendArgs {
    CONST_PTR(int) class_sizes;
    CONST_PTR(int) class_bins;
    CONST_PTR(Slice) lists;
    CONST_PTR(uint) keys;
    CONST_PTR(uint) pair_slots;
    CONST_PTR(PackedFootprint) footprints;
    CONST_PTR(Slice) unlisted;  // ranks
    CONST_PTR(uint) ranked_boxes;
    CONST_PTR(uint) ranked_slots;
    PTR(vec4) rgba;
    PTR(float) expected_depth;
    PTR(float) median_depth;
    vec3 background;
    int width, height, bins_across, bin_count, unused;
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
ARGUMENTS(BlendArgs)

// In units of MOST_ALPHA, the test for the faintest gives the cap as well: it is 1 or 0.
CONST float MOST_ALPHA = 0.99f, LOG2_MOST_ALPHA = -0.01449957f;
CONST float OPAQUE = 1e-4f;  // a tile is finished when no pixel has a higher T

// A lane has ROWS runs of RUN pixels.
CONST int PIXELS = TILE_SIDE * TILE_SIDE / WARP, RUN = PIXELS < TILE_SIDE ? PIXELS : TILE_SIDE, ROWS = PIXELS / RUN;

CONST int BATCH = 32;
CONST int GROUP = 8;        // of a batch, blended in one trip
CONST int ROW = BATCH + 2;  // padded, so that a tile's rows are in different banks
CONST int SIFTED = 4;       // by a lane at once, so that their loads overlap
CONST int RING = 256;       // holds a batch and a sifting

SHARED(uint, waiting, WARPS* RING)  // slots
// A row's start and peak. In its pixel x, log2 (alpha / MOST_ALPHA) = peak - (start + across x)^2.
SHARED(vec2, rows, WARPS* TILE_SIDE* ROW)
SHARED(vec4, colour_across, WARPS* BATCH)
#ifdef DEPTH
SHARED(float, depths, WARPS* BATCH)
float depth_sum[PIXELS], median[PIXELS];
#endif

float columns[RUN];
float through[PIXELS], red[PIXELS], green[PIXELS], blue[PIXELS];
int tile_x, tile_y;  // the tile's first pixel
int taken, queued;   // slots that have left and entered the ring

FN int own_x() { return warp_lane() * PIXELS & (TILE_SIDE - 1); }
FN int own_y() { return int(uint(warp_lane() * PIXELS) / uint(TILE_SIDE)); }
FN bool in_image(int k) { return tile_x + own_x() + k % RUN < args.width && tile_y + own_y() + k / RUN < args.height; }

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
        keys[k] = pair < list.end ? args.keys.at[pair] : 0u;
        slots[k] = pair < list.end ? args.pair_slots.at[pair] : 0u;
    }
    FOR_OWNED(k, SIFTED) enqueue((keys[k] & tile) != 0u, slots[k]);
    list.first += SIFTED * WARP;
}

FN void sift_unlisted(REF(Slice) ranks) {
    int rank = min(ranks.first + warp_lane(), ranks.end - 1);
    Box box = unpack_box(args.ranked_boxes.at[rank]);
    bool touches = ranks.first + warp_lane() < ranks.end && uint(tile_x / BIN_SIDE - box.x) < uint(box.columns) &&
                   uint(tile_y / BIN_SIDE - box.y) < uint(box.rows);
    uint slot = 0u;
    if (touches) {
        slot = args.ranked_slots.at[rank];
        touches = (tiles_in_row(outline_of(load_footprint(args.footprints, slot)), tile_x, tile_y) & 1u) != 0u;
    }
    enqueue(touches, slot);
    ranks.first += WARP;
}

// Places past `count` get the last footprint, made invisible.
FN void prepare_batch(int count) {
    for (int i = warp_lane(); i < (count + GROUP - 1) / GROUP * GROUP; i += WARP) {
        Footprint f =
            load_footprint(args.footprints, waiting[warp() * RING + ((taken + min(i, count - 1)) & (RING - 1))]);
        float x = float(tile_x) + 0.5f - f.centre.x, first_y = float(tile_y) + 0.5f - f.centre.y;
        float peak = i < count ? f.peak - LOG2_MOST_ALPHA : 2.0f * FAINTEST;
        FOR_OWNED(row, TILE_SIDE) {
            float y = first_y + float(row), v = f.down * y;
            rows[(warp() * TILE_SIDE + row) * ROW + i] = vec2(f.across * (x - f.shear * y), peak - v * v);
        }
        colour_across[warp() * BATCH + i] = vec4(MOST_ALPHA * f.colour, f.across);
#ifdef DEPTH
        depths[warp() * BATCH + i] = f.depth;
#endif
    }
    taken += count;
}

FN void blend_footprint(int i) {
    vec4 c = colour_across[warp() * BATCH + i];
    FOR_OWNED(row, ROWS) {
        vec2 line = rows[(warp() * TILE_SIDE + own_y() + row) * ROW + i];
        FOR_OWNED(x, RUN) {
            int k = row * RUN + x;
            float u = line.x + c.w * columns[x], power = line.y - u * u;
            float weight = min(exp2(power), step(FAINTEST - LOG2_MOST_ALPHA, power)) * through[k];
#ifdef DEPTH
            depth_sum[k] += weight * depths[warp() * BATCH + i];
            median[k] = through[k] >= 0.5f ? depths[warp() * BATCH + i] : median[k];
#endif
            red[k] += weight * c.x;
            green[k] += weight * c.y;
            blue[k] += weight * c.z;
            through[k] -= MOST_ALPHA * weight;
        }
    }
}

FN bool is_opaque() {
    float most = 0.0f;
    FOR_OWNED(k, PIXELS) most = max(most, through[k]);
    return warp_ballot(most >= OPAQUE) == 0u;
}

FN void clear_pixels() {
    FOR_OWNED(k, PIXELS) {
        through[k] = in_image(k) ? 1.0f : 0.0f;
        red[k] = green[k] = blue[k] = 0.0f;
#ifdef DEPTH
        depth_sum[k] = median[k] = 0.0f;
#endif
    }
}

FN void write_pixels() {
    FOR_OWNED(k, PIXELS) {
        if (!in_image(k)) continue;
        int pixel = (tile_y + own_y() + k / RUN) * args.width + tile_x + own_x() + k % RUN;
        float alpha = 1.0f - through[k];
        args.rgba.at[pixel] = vec4(vec3(red[k], green[k], blue[k]) + through[k] * args.background, alpha);
#ifdef DEPTH
        args.expected_depth.at[pixel] = alpha > 0.0f ? MOST_ALPHA * depth_sum[k] / alpha : 0.0f;
        args.median_depth.at[pixel] = through[k] < 0.5f ? median[k] : 0.0f;
#endif
    }
}

FN void blend_tile(Slice list) {
    Slice unlisted = args.unlisted.at[0];
    taken = queued = 0;
    clear_pixels();
    while (!is_opaque()) {
        while (queued - taken < BATCH && list.first < list.end) sift_list(list);
        while (queued - taken < BATCH && unlisted.first < unlisted.end) sift_unlisted(unlisted);
        int count = min(queued - taken, BATCH);
        if (count == 0) break;
        warp_sync();
        prepare_batch(count);
        warp_sync();
        NO_UNROLL for (int first = 0; first < count; first += GROUP) {
            FOR_OWNED(k, GROUP) blend_footprint(first + k);
        }
    }
    write_pixels();
}

FN int bin_in_turn(int turn) {
    int place = turn, before = 0;
    FOR_OWNED(k, CLASSES) {
        if (turn >= before) place = k * args.bin_count + turn - before;
        before += args.class_sizes.at[k];
    }
    return args.class_bins.at[place];
}

FN void run() {
    int bin = bin_in_turn(team() / TEAMS_PER_BIN), part = team() % TEAMS_PER_BIN, parts = BIN_TILES / TEAM_TILES;
    FOR_OWNED(x, RUN) columns[x] = float(own_x() + x);
    for (int tile = warp(); tile < TEAM_TILES * TEAM_TILES; tile += WARPS) {
        tile_x = bin % args.bins_across * BIN_SIDE + (part % parts * TEAM_TILES + tile % TEAM_TILES) * TILE_SIDE;
        tile_y = bin / args.bins_across * BIN_SIDE + (part / parts * TEAM_TILES + tile / TEAM_TILES) * TILE_SIDE;
        blend_tile(args.lists.at[bin]);
    }
}
#endif
