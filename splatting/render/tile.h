// What the blend reads, and the pixels that a warp holds while it blends a tile.
#ifndef TRINE_SPLATTING_RENDER_TILE_H
#define TRINE_SPLATTING_RENDER_TILE_H

#include "splatting/render/footprint.h"

BEGIN_KERNEL_TYPES
CONST int TEAM_TILES = 2;  // on a side
CONST int TEAMS_PER_BIN = (BIN_TILES / TEAM_TILES) * (BIN_TILES / TEAM_TILES);

struct Listing {
    CONST_PTR(int) class_sizes;
    CONST_PTR(BinList) lists;  // [class, bin]
    CONST_PTR(uint) keys;
    CONST_PTR(uint) pair_slots;
    CONST_PTR(PackedFootprint) footprints;
    CONST_PTR(Slice) unlisted;  // ranks
    CONST_PTR(uint) ranked_boxes;
    CONST_PTR(uint) ranked_slots;
    BinGrid bins;
    int width, height;
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
CONST float MOST_ALPHA = 0.99f, LOG2_MOST_ALPHA = -0.01449957f;
CONST float OPAQUE = 1e-4f;  // a tile is finished when no pixel has a higher T

#ifdef FINE
CONST int TILE_SIDE = FINE_TILE;
#else
CONST int TILE_SIDE = COARSE_TILE;
#endif
CONST int BIN_SIDE = TILE_SIDE * BIN_TILES, TILE_PIXELS = TILE_SIDE * TILE_SIDE;

// A lane has ROWS runs of RUN pixels. If that leaves lanes over, the warp has several squads, each with all the pixels.
CONST int PIXELS = TILE_PIXELS / WARP > 2 ? TILE_PIXELS / WARP : 2;
CONST int RUN = PIXELS < TILE_SIDE ? PIXELS : TILE_SIDE, ROWS = PIXELS / RUN;
CONST int SQUAD_LANES = TILE_PIXELS / PIXELS, SQUADS = WARP / SQUAD_LANES;

CONST int BATCH = 32;  // footprints that are blended between two siftings

float through[PIXELS], red[PIXELS], green[PIXELS], blue[PIXELS];
int view, tile_x, tile_y;  // the tile's first pixel

// A footprint's power is log2 (alpha / MOST_ALPHA) + POWER_BIAS. Where floats below 2^-126 are zero, the bias puts
// the faintest alpha there, and exp2 then needs no test.
CONST float LEAST_POWER = FLUSHES_TO_ZERO ? -126.0f : FAINTEST - LOG2_MOST_ALPHA;
CONST float POWER_BIAS = LEAST_POWER - (FAINTEST - LOG2_MOST_ALPHA);
CONST float UNBIASED = 3.3697996e35f;  // 2^-POWER_BIAS, where there is one

// In units of MOST_ALPHA, so at most 1.
FN float alpha_at(float power, bool hidden) {
    if (FLUSHES_TO_ZERO) return hidden ? 0.0f : saturate(UNBIASED * exp2(power));
    return min(exp2(power), hidden ? 0.0f : step(LEAST_POWER, power));
}

FN vec3 blended_over(vec3 behind, int k) { return vec3(red[k], green[k], blue[k]) + through[k] * behind; }
#endif

#endif
