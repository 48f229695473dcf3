// A splat as one camera sees it, and the tiles that it touches.
//
// At an offset (x, y) from its centre, in pixels, a footprint has the opacity alpha, where
//
//   log2 alpha = peak - (across (x - shear y))^2 - (down y)^2.
//
// This is the Cholesky form of the inverse covariance. Unlike the expanded one, it keeps its precision for needles.
#ifndef TRINE_SPLATTING_RENDER_FOOTPRINT_H
#define TRINE_SPLATTING_RENDER_FOOTPRINT_H

#include "splatting/render/stored.h"

BEGIN_KERNEL_TYPES
// A warp blends a tile. Splats are listed by bin, each with a bit for every tile of the bin that it touches.
CONST int COARSE_TILE = 8, FINE_TILE = 4;  // pixels on a side
CONST int BIN_TILES = 4;
CONST int BIN_BITS = 16;  // the low bits of a pair's key. Those of the tiles are above, row by row
CONST int CHUNK = 256;    // the splats that a team projects, or lists

// Two vectors, because only those are sure to move in one instruction under Vulkan.
struct ALIGNED PackedFootprint {
    vec4 ellipse;
    uvec4 rest;
};
DECLARE_PTR(PackedFootprint, 16)

// Bins wait for the blend in classes. A class's lists are half as long as those of the one before it.
CONST int CLASSES = 16;

struct Slice {
    int first, end;
};
DECLARE_PTR(Slice, 4)

struct BinList {
    int bin;
    Slice pairs;
};
DECLARE_PTR(BinList, 4)

// Several views of one size may be drawn at once. Each then has its own run of the bins, and of the slots.
struct BinGrid {
    int across, per_view, count, slots_per_view;
};

// The sort by depth parts the views by the low bits of their numbers, which keeps the later stages' gathers within
// the cache. Those bits are the lowest of a pair's key, where the sort by bin need not look.
CONST int MOST_PARTED_BITS = 4;

HOST_FN int bin_key(int of_view, int bin, int per_view, int parted_bits) {
    return ((of_view >> parted_bits) * per_view + bin) << parted_bits | (of_view & ((1 << parted_bits) - 1));
}
END_KERNEL_TYPES

#ifdef KERNEL_BODY
CONST float FAINTEST = -7.99435344f;  // log2(1/255): less opacity than this is none
CONST float LEAST_RISE = 1e-6f;       // of a peak over that, which rounding to a half may have taken away

struct Footprint {
    vec2 centre;
    float across, down, shear, peak;
    vec3 colour;
    float depth;
};

FN void store_footprint(PTR(PackedFootprint) footprints, int slot, Footprint f) {
    footprints.at[slot].ellipse = vec4(f.centre.x, f.centre.y, f.across, f.down);
    footprints.at[slot].rest = uvec4(uint(floatBitsToInt(f.shear)), pack_halves(f.peak, f.colour.x),
                                     pack_halves(f.colour.y, f.colour.z), uint(floatBitsToInt(f.depth)));
}

FN Footprint load_footprint(CONST_PTR(PackedFootprint) footprints, uint slot) {
    vec4 ellipse = footprints.at[slot].ellipse;
    uvec4 rest = footprints.at[slot].rest;
    vec2 peak_red = unpack_halves(rest.y), green_blue = unpack_halves(rest.z);
    Footprint f = {vec2(ellipse.x, ellipse.y),  ellipse.z,  ellipse.w,
                   intBitsToFloat(int(rest.x)), peak_red.x, vec3(peak_red.y, green_blue.x, green_blue.y),
                   intBitsToFloat(int(rest.w))};
    return f;
}

// The ellipse inside which a footprint can be seen. At y = t height, for t from -1 to 1, its sides are at
// x = lean t +- width sqrt(1 - t^2).
struct Outline {
    vec2 centre;
    float width, height, lean;
};

FN Outline outline_of(Footprint f) {
    float radius = sqrt(max(f.peak - FAINTEST, LEAST_RISE)), height = radius / f.down;
    Outline outline = {f.centre, radius / f.across, height, f.shear * height};
    return outline;
}

FN float reach_of(Outline o) { return sqrt(o.width * o.width + o.lean * o.lean); }

// A bit for each tile that the outline touches, among the BIN_TILES in a row from pixel (x, y). Each side is convex,
// so it reaches furthest at the t that is nearest to its own extreme.
FN uint tiles_in_row(Outline o, int x, int y, int tile_side) {
    float per_y = 1.0f / o.height, extreme = o.lean * inversesqrt(o.width * o.width + o.lean * o.lean);
    float top = max((float(y) + 0.5f - o.centre.y) * per_y, -1.0f);
    float bottom = min((float(y) + (float(tile_side) - 0.5f) - o.centre.y) * per_y, 1.0f);
    float t_left = min(max(-extreme, top), bottom), t_right = min(max(extreme, top), bottom);
    float from = o.centre.x - float(x) + o.lean * t_left - o.width * sqrt(abs(1.0f - t_left * t_left));
    float to = o.centre.x - float(x) + o.lean * t_right + o.width * sqrt(abs(1.0f - t_right * t_right));

    // The centres of a tile's pixels stop half a pixel short of its sides.
    float per_x = 1.0f / float(tile_side);
    int first = int(clamp(per_x * from + 0.5f * per_x, 0.0f, float(BIN_TILES)));
    int end = int(clamp(per_x * to + (1.0f - 0.5f * per_x), 0.0f, float(BIN_TILES)));
    return top <= bottom ? (~0u << first) & ~(~0u << end) : 0u;
}

// The bins around a footprint. Packed, the first and the last of each axis have a byte each.
struct Box {
    int x, y, columns, rows;
};

FN uint pack_box(Slice xs, Slice ys, int bin_side_bits) {
    return uint(xs.first >> bin_side_bits) | uint((xs.end - 1) >> bin_side_bits) << 8 |
           uint(ys.first >> bin_side_bits) << 16 | uint((ys.end - 1) >> bin_side_bits) << 24;
}

FN Box unpack_box(uint bits) {
    int x = int(bits & 255u), y = int(bits >> 16 & 255u);
    Box box = {x, y, int(bits >> 8 & 255u) + 1 - x, int(bits >> 24) + 1 - y};
    return box;
}

FN int area_of(uint box) { return unpack_box(box).columns * unpack_box(box).rows; }
#endif

#endif
