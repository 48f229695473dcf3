// The tile that a warp is blending: which pixels each lane has, and their colour and transmittance so far.
//
// As in every kernel, a variable outside a function is private to a lane, unless it is SHARED.
#ifndef TRINE_SPLATTING_RENDER_TILE_H
#define TRINE_SPLATTING_RENDER_TILE_H

#include "splatting/render/bins.h"

BEGIN_KERNEL_TYPES
CONST int TEAM_TILES = 2;  // on a side of the square of tiles that a team has
CONST int TEAMS_PER_BIN = (BIN_TILES / TEAM_TILES) * (BIN_TILES / TEAM_TILES);
END_KERNEL_TYPES

#ifdef KERNEL_BODY
CONST float MAX_ALPHA = 0.99f, LOG2_MAX_ALPHA = -0.01449957f;

// Early termination: a tile is finished when all its pixels have less.
#ifdef OVER_SURFACES
CONST float MIN_TRANSMITTANCE = 1e-3f;  // a quarter of a byte's step
#else
CONST float MIN_TRANSMITTANCE = 1e-4f;
#endif

#ifdef FINE
CONST int TILE_SIDE = FINE_TILE;
#else
CONST int TILE_SIDE = COARSE_TILE;
#endif
CONST int BIN_SIDE = TILE_SIDE * BIN_TILES, TILE_PIXELS = TILE_SIDE * TILE_SIDE;

// A lane has PIXELS pixels, as a block of ROWS x COLUMNS: two on an NVIDIA GPU, and the whole tile on the CPU. If that
// leaves lanes over, the warp divides into sub-warps, each of which has all of the tile's pixels (subwarps.h).
CONST int PIXELS = TILE_PIXELS / WARP > 2 ? TILE_PIXELS / WARP : 2;
CONST int COLUMNS = PIXELS < TILE_SIDE ? PIXELS : TILE_SIDE, ROWS = PIXELS / COLUMNS;
CONST int SUBWARP_LANES = TILE_PIXELS / PIXELS, SUBWARPS = WARP / SUBWARP_LANES;

CONST int BATCH = 32;  // footprints that a warp stages in shared memory at once

float transmittance[PIXELS], red[PIXELS], green[PIXELS], blue[PIXELS];
int view, tile_x, tile_y;  // the tile's view, and its top left pixel

FN int subwarp() { return int(uint(warp_lane()) / uint(SUBWARP_LANES)); }

// This lane's first pixel, within the tile.
FN int lane_x() { return warp_lane() * PIXELS & (TILE_SIDE - 1); }
FN int lane_y() { return int(uint(warp_lane() * PIXELS) / uint(TILE_SIDE)) & (TILE_SIDE - 1); }

// The blend works with power = log2(alpha / MAX_ALPHA) + POWER_BIAS. On a device that flushes denormals to zero, the
// bias moves alpha = 1/255 to a power of -126, so exp2 itself applies the cut-off. Elsewhere the bias is 0.
CONST float MIN_POWER = FLUSHES_TO_ZERO ? -126.0f : LOG2_MIN_ALPHA - LOG2_MAX_ALPHA;
CONST float POWER_BIAS = MIN_POWER - (LOG2_MIN_ALPHA - LOG2_MAX_ALPHA);
CONST float UNBIAS = 3.3697996e35f;  // 2^-POWER_BIAS, where there is a bias

// Returns alpha / MAX_ALPHA, so that clamping alpha is a saturation to 1, which costs a GPU nothing. Every `alpha` and
// `weight` in the blend is in that unit.
FN float alpha_at(float power, bool hidden) {
    if (FLUSHES_TO_ZERO) return saturate(UNBIAS * exp2(hidden ? 2.0f * MIN_POWER : power));
    return min(exp2(power), hidden ? 0.0f : step(MIN_POWER, power));
}

FN vec3 composite_over(vec3 behind, int k) { return vec3(red[k], green[k], blue[k]) + transmittance[k] * behind; }
#endif

#endif
