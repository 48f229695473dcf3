// Sums, for each splat, the weight alpha T that it has in a view's pixels, and the tiles in which it has any.
// The splats must be painted with their places in their chunks, since a footprint does not know its splat.
#ifndef TRINE_SPLATTING_BUDGET_WEIGH_H
#define TRINE_SPLATTING_BUDGET_WEIGH_H

#include "splatting/render/tile.h"

BEGIN_KERNEL_TYPES
CONST int PLACE_DIGITS = 16;        // a place is red + PLACE_DIGITS green
CONST float WEIGHT_UNITS = 256.0f;  // in a whole pixel. Sums of integers repeat

struct WeighArgs {
    Listing listing;
    PTR(uint) weights;
    PTR(uint) tiles;
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
ARGUMENTS(WeighArgs)

SHARED(int, batch_splats, WARPS* BATCH)
float latest[PIXELS];

FN void begin_pixel(int, int) {}
FN void end_pixel(int, int) {}
FN bool is_open(int, int) { return true; }
FN void track(int, int k, float weight) { latest[k] = weight; }

FN void note_footprint(int i, Footprint f, uint slot) {
    int place = int(floor(f.colour.x + 0.5f)) + PLACE_DIGITS * int(floor(f.colour.y + 0.5f));
    batch_splats[i] = int(slot) / CHUNK * CHUNK + place;
}

FN void leave_footprint(int i) {
    float sum = 0.0f;
    FOR_OWNED(k, PIXELS) sum += latest[k];
    uint units = uint(floor(MOST_ALPHA * WEIGHT_UNITS * warp_sum(sum) + 0.5f));
    if (warp_lane() != 0 || units == 0u) return;
    atomic_add(args.weights.at[batch_splats[i]], units);
    atomic_add(args.tiles.at[batch_splats[i]], 1u);
}

#include "splatting/render/walk.h"
#endif
#endif
