// Front-to-back alpha compositing of each tile's footprints. With the transmittance T = 1 at first, each footprint does
//
//   colour += c alpha T,    T -= alpha T.
//
// A warp blends one tile, and never waits for another warp. It culls its bin's list against the tile (tile_queue.h),
// and blends what remains in batches (batch.h), until the list ends or every pixel is opaque. That early termination is
// tested for the whole tile after each batch, and not pixel by pixel. output.h says where the result goes.
//
// If the frame's pairs overflowed their buffer, the footprints without pairs are the farthest. After its list, the warp
// culls all of those against its tile, which is slow but loses nothing.
#ifndef TRINE_SPLATTING_RENDER_BLEND_H
#define TRINE_SPLATTING_RENDER_BLEND_H

#include "splatting/render/batch.h"

#ifdef FINE
#include "splatting/render/subwarps.h"
#else
FN void blend_in_subwarps(int, bool) {}
FN void merge_subwarps() {}
#endif

// The index of the lane's pixel k, in [view, y, x]; or -1 outside the image.
FN int pixel_index(int k) {
    int x = tile_x + lane_x() + k % COLUMNS, y = tile_y + lane_y() + k / COLUMNS;
    return x < args.binned.width && y < args.binned.height ? (view * args.binned.height + y) * args.binned.width + x
                                                           : -1;
}

#ifdef BACKWARD
#include "splatting/training/batch_backward.h"
#else
FN void blend_steps(int count, bool depth_test) {
    NO_UNROLL for (int first = 0; first < count; first += STEP) {
        if (SUBWARPS > 1) {
            blend_in_subwarps(first + subwarp() * GROUP, depth_test);
        } else {
            FOR_OWNED(j, GROUP) blend_footprint(first + j, depth_test);
        }
    }
}

// The two calls compile apart, so a tile with no surface pays nothing for the depth test.
FN void blend_batch(int count) {
    if (needs_depth_test()) {
        blend_steps(count, true);
    } else {
        blend_steps(count, false);
    }
}
#endif

// Early termination: whether every pixel is opaque, or has a surface that hides all later footprints.
FN bool is_finished(int last) {
    bool open = false;
    FOR_OWNED(k, PIXELS)
        open = open || (transmittance[k] >= MIN_TRANSMITTANCE && !hides_the_rest(warp() * BATCH + last, k));
    return warp_ballot(open) == 0u;
}

FN void blend_tile(Slice list) {
    Slice overflow = args.binned.overflow.at[0];
    ring_head = ring_tail = 0;
    FOR_OWNED(k, PIXELS) {
        transmittance[k] = pixel_index(k) >= 0 ? 1.0f : 0.0f;
        red[k] = green[k] = blue[k] = 0.0f;
        begin_pixel(k, pixel_index(k));
    }
    for (bool finished = tile_x >= args.binned.width || tile_y >= args.binned.height; !finished;) {
        while (queued() < BATCH && list.first < list.end) cull_pairs(list);
        while (queued() < BATCH && overflow.first < overflow.end) cull_overflow(overflow);
        int count = min(queued(), BATCH);
        if (count == 0) break;
        warp_sync();
        stage_batch(count);
        warp_sync();
        blend_batch(count);
        finished = is_finished(count - 1);
    }
    merge_subwarps();
    FOR_OWNED(k, PIXELS) {
        if (subwarp() == 0 && pixel_index(k) >= 0) end_pixel(k, pixel_index(k));
    }
}

// The nth list, counting through the buckets from that of the longest lists.
FN BinList nth_list(int n) {
    int place = n, before = 0;
    FOR_OWNED(k, LENGTH_BUCKETS) {
        if (n >= before) place = k * args.binned.bins.count + n - before;
        before += args.binned.bucket_sizes.at[k];
    }
    ASSERT(before == args.binned.bins.count);
    return args.binned.lists.at[place];
}

// A team has one quadrant of a bin, and each of its warps one tile of that.
FN void run() {
    BinGrid bins = args.binned.bins;
    BinList list = nth_list(team() / TEAMS_PER_BIN);
    int bin = list.bin % bins.per_view, quadrant = team() % TEAMS_PER_BIN, per_row = BIN_TILES / TEAM_TILES;
    view = list.bin / bins.per_view;
    FOR_OWNED(x, COLUMNS) column_x[x] = float(lane_x() + x);
    for (int tile = warp(); tile < TEAM_TILES * TEAM_TILES; tile += WARPS) {
        tile_x = bin % bins.columns * BIN_SIDE + (quadrant % per_row * TEAM_TILES + tile % TEAM_TILES) * TILE_SIDE;
        tile_y = bin / bins.columns * BIN_SIDE + (quadrant / per_row * TEAM_TILES + tile / TEAM_TILES) * TILE_SIDE;
        blend_tile(list.pairs);
    }
}

#endif
