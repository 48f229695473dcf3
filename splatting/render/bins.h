// The terms and the data of tile binning. tile_binner.h has its stages.
//
//   tile   8 x 8 pixels (coarse) or 4 x 4 (fine). One warp blends it
//   bin    4 x 4 tiles. Splats are listed by bin, since large bins make few pairs
//   chunk  256 splats of one set in one view, which one team projects. A sorted chunk is 256 consecutive ranks
//   slot   the index of a footprint: [view, chunk, 256]. A chunk's visible splats fill its first slots, in order
//   rank   a footprint's index once it is sorted by depth, from front to back within each view
//   pair   one bin of a footprint's bounding rectangle: a key and the footprint's slot. The key's low 16 bits identify
//          the bin. Its high 16 are the tile mask, which may be empty: a bit for each tile that the ellipse touches,
//          row by row
//
// A team is a CUDA block, a Vulkan workgroup or a CPU thread, and a lane is one of a team's threads. On the CPU, a team
// and a warp have one lane. docs/kernels.md describes the dialect.
#ifndef TRINE_SPLATTING_RENDER_BINS_H
#define TRINE_SPLATTING_RENDER_BINS_H

#include "splatting/render/footprint.h"

BEGIN_KERNEL_TYPES
CONST int COARSE_TILE = 8, FINE_TILE = 4;  // pixels on a side
CONST int BIN_TILES = 4;                   // tiles on a side
CONST int BIN_BITS = 16;
CONST int CHUNK = 256;

// The indices from `first` up to, but not including, `end`.
struct Slice {
    int first, end;
};
DECLARE_PTR(Slice, 4)

// A bin's list: its range among the sorted pairs.
struct BinList {
    int bin;  // [view, y, x]
    Slice pairs;
};
DECLARE_PTR(BinList, 4)

// For load balancing, lists are put in buckets by length, and blended longest first. A bucket's lists are half as long
// as those of the bucket before it.
CONST int LENGTH_BUCKETS = 16;

// Several views of one size may be drawn at once. Each then has its own range of the bins, and of the slots.
struct BinGrid {
    int columns, per_view, count;  // bins: across a view, in a view, and in all views
    int slots_per_view;
};

// The depth sort groups footprints by the low bits of their view's number, which keeps the later stages' gathers within
// the cache. Those `view_bits` are the lowest of a bin's key, where the sort by bin can skip them.
CONST int MAX_VIEW_BITS = 4;

// The low BIN_BITS of a pair's key. `bin` is [y, x] within the view.
HOST_FN int bin_key(int view_index, int bin, int per_view, int view_bits) {
    return ((view_index >> view_bits) * per_view + bin) << view_bits | (view_index & ((1 << view_bits) - 1));
}

// What binning makes, and the blend reads.
struct BinnedSplats {
    CONST_PTR(int) bucket_sizes;            // [LENGTH_BUCKETS]
    CONST_PTR(BinList) lists;               // [LENGTH_BUCKETS, bins.count], filled to each bucket's size
    CONST_PTR(uint) keys;                   // [pair], sorted by bin, and within a bin from front to back
    CONST_PTR(uint) pair_slots;             // [pair]
    CONST_PTR(PackedFootprint) footprints;  // [slot]
    CONST_PTR(Slice) overflow;              // one element: the ranks whose pairs did not fit in the buffer
    CONST_PTR(uint) ranked_rects;           // [rank], read only for the overflow
    CONST_PTR(uint) ranked_slots;           // [rank], likewise
    BinGrid bins;
    int width, height;  // of a view, in pixels
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
// The exact ellipse-tile test, for the BIN_TILES tiles in a row from pixel (x, y). Returns a bit for each that the
// ellipse touches. Each side of the ellipse is convex, so within the row it reaches furthest at the t (see Ellipse)
// nearest to that side's extreme: t = -extreme on the left, and +extreme on the right.
FN uint tile_mask_of_row(Ellipse e, int x, int y, int tile_side) {
    float inv_half_height = 1.0f / e.half_height,
          extreme = e.skew * inversesqrt(e.half_chord * e.half_chord + e.skew * e.skew);
    float top = max((float(y) + 0.5f - e.centre.y) * inv_half_height, -1.0f);
    float bottom = min((float(y) + (float(tile_side) - 0.5f) - e.centre.y) * inv_half_height, 1.0f);
    float t_left = min(max(-extreme, top), bottom), t_right = min(max(extreme, top), bottom);
    float from = e.centre.x - float(x) + e.skew * t_left - e.half_chord * sqrt(abs(1.0f - t_left * t_left));
    float to = e.centre.x - float(x) + e.skew * t_right + e.half_chord * sqrt(abs(1.0f - t_right * t_right));

    // The centres of a tile's pixels stop half a pixel short of its sides.
    float inv_tile_side = 1.0f / float(tile_side);
    int first = int(clamp(inv_tile_side * from + 0.5f * inv_tile_side, 0.0f, float(BIN_TILES)));
    int end = int(clamp(inv_tile_side * to + (1.0f - 0.5f * inv_tile_side), 0.0f, float(BIN_TILES)));
    return top <= bottom ? (~0u << first) & ~(~0u << end) : 0u;
}

// A footprint's bounding rectangle, in bins. Packed, its first and last column and row have a byte each.
struct BinRect {
    int x, y, columns, rows;
};

// Packs the BinRect that covers the pixel columns `xs` and rows `ys`.
FN uint pack_rect(Slice xs, Slice ys, int bin_side_bits) {
    return uint(xs.first >> bin_side_bits) | uint((xs.end - 1) >> bin_side_bits) << 8 |
           uint(ys.first >> bin_side_bits) << 16 | uint((ys.end - 1) >> bin_side_bits) << 24;
}

FN BinRect unpack_rect(uint bits) {
    int x = int(bits & 255u), y = int(bits >> 16 & 255u);
    BinRect rect = {x, y, int(bits >> 8 & 255u) + 1 - x, int(bits >> 24) + 1 - y};
    return rect;
}

FN int bins_in_rect(uint rect) { return unpack_rect(rect).columns * unpack_rect(rect).rows; }
#endif

#endif
