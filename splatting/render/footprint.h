// A splat as one camera sees it, and the tiles that it touches.
//
// At an offset (x, y) from its centre, in pixels, a footprint has the opacity alpha, where
//
//   log2 alpha = peak - (across (x - shear y))^2 - (down y)^2.
//
// This is the Cholesky form of the inverse covariance. Unlike the expanded one, it keeps its precision for needles.
#ifndef TRINE_SPLATTING_RENDER_FOOTPRINT_H
#define TRINE_SPLATTING_RENDER_FOOTPRINT_H

#include "compute/dialect/types.h"

BEGIN_KERNEL_TYPES
// A warp blends a tile. Splats are listed by bin, each with a bit for every tile of the bin that it touches.
CONST int TILE_SIDE = 8, BIN_TILES = 4, BIN_SIDE = TILE_SIDE * BIN_TILES;
CONST int BIN_BITS = 16;  // the low bits of a pair's key. Those of the tiles are above, row by row
CONST int CHUNK = 256;    // the splats that a team projects, or lists

struct ALIGNED Footprint {
    vec2 centre;
    float across, down, shear;
    float depth;
    uint red_green, blue_peak;  // halves
};
DECLARE_PTR(Footprint, 16)

struct Span {
    int first, end;
};
DECLARE_PTR(Span, 4)
END_KERNEL_TYPES

#ifdef KERNEL_BODY
CONST float FAINTEST = -7.99435344f;  // log2(1/255): less opacity than this is none

FN vec2 unpack_halves(uint bits) { return to_vec2(unpackFloat2x16(bits)); }
FN uint pack_halves(float low, float high) { return packFloat2x16(to_half2(vec2(low, high))); }
FN float peak_of(Footprint f) { return unpack_halves(f.blue_peak).y; }

// The ellipse inside which a footprint can be seen. At y = t height, for t from -1 to 1, its sides are at
// x = lean t +- width sqrt(1 - t^2).
struct Outline {
    vec2 centre;
    float width, height, lean;
};

FN Outline outline_of(Footprint f) {
    float radius = sqrt(peak_of(f) - FAINTEST), height = radius / f.down;
    Outline outline = {f.centre, radius / f.across, height, f.shear * height};
    return outline;
}

FN float reach_of(Outline o) { return sqrt(o.width * o.width + o.lean * o.lean); }

// The pixels, of `count`, whose centres are from low to high.
FN Span span_of(float low, float high, int count) {
    Span span = {int(clamp(ceil(low - 0.5f), 0.0f, float(count))), int(clamp(floor(high + 0.5f), 0.0f, float(count)))};
    return span;
}

// A bit for each tile that the outline touches, among the BIN_TILES in a row from pixel (x, y). Each side is convex,
// so it reaches furthest at the t that is nearest to its own extreme.
FN uint tiles_in_row(Outline o, int x, int y) {
    float top = max((float(y) + 0.5f - o.centre.y) / o.height, -1.0f);
    float bottom = min((float(y + TILE_SIDE) - 0.5f - o.centre.y) / o.height, 1.0f);
    float extreme = o.lean * inversesqrt(o.width * o.width + o.lean * o.lean);
    float left = min(max(-extreme, top), bottom), right = min(max(extreme, top), bottom);
    float middle = o.centre.x - float(x);
    Span span = span_of(middle + o.lean * left - o.width * sqrt(max(1.0f - left * left, 0.0f)),
                        middle + o.lean * right + o.width * sqrt(max(1.0f - right * right, 0.0f)), BIN_SIDE);
    uint first = uint(span.first) / uint(TILE_SIDE), end = uint(span.end + TILE_SIDE - 1) / uint(TILE_SIDE);
    return top <= bottom && span.first < span.end ? (1u << end) - (1u << first) : 0u;
}

// The bins around a footprint. Packed, the first and the last of each axis have a byte each.
struct Box {
    int x, y, columns, rows;
};

FN uint pack_box(Span xs, Span ys) {
    uint side = uint(BIN_SIDE);
    return uint(xs.first) / side | uint(xs.end - 1) / side << 8 | uint(ys.first) / side << 16 |
           uint(ys.end - 1) / side << 24;
}

FN Box unpack_box(uint bits) {
    int x = int(bits & 255u), y = int(bits >> 16 & 255u);
    Box box = {x, y, int(bits >> 8 & 255u) + 1 - x, int(bits >> 24) + 1 - y};
    return box;
}
#endif

#endif
