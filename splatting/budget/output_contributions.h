// The blend's output for ranking: each splat's blending weight alpha T, summed over a view's pixels, and the number of
// tiles in which it has any.
//
// A footprint does not record its splat, and its slot gives only the chunk. So the splats must be coloured with their
// indices within their chunks.
#ifndef TRINE_SPLATTING_BUDGET_OUTPUT_CONTRIBUTIONS_H
#define TRINE_SPLATTING_BUDGET_OUTPUT_CONTRIBUTIONS_H

#include "splatting/render/tile.h"

BEGIN_KERNEL_TYPES
CONST int INDEX_RADIX = 16;         // the index is red + INDEX_RADIX green
CONST float WEIGHT_UNITS = 256.0f;  // to a whole pixel. Fixed point, so the order of the sum is immaterial

struct ContributionArgs {
    BinnedSplats binned;
    PTR(uint) weights;
    PTR(uint) tiles;
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
ARGUMENTS(ContributionArgs)

SHARED(int, batch_splats, WARPS* BATCH)
float pixel_weights[PIXELS];

FN void begin_pixel(int, int) {}
FN void end_pixel(int, int) {}
FN void accumulate(int, int k, float weight) { pixel_weights[k] = weight; }

FN void stage_footprint(int i, Footprint f, uint slot) {
    int index = int(floor(f.colour.x + 0.5f)) + INDEX_RADIX * int(floor(f.colour.y + 0.5f));
    batch_splats[i] = int(slot) / CHUNK * CHUNK + index;
}

FN void end_footprint(int i) {
    float sum = 0.0f;
    FOR_OWNED(k, PIXELS) sum += pixel_weights[k];
    uint units = uint(floor(MAX_ALPHA * WEIGHT_UNITS * warp_sum(sum) + 0.5f));
    if (warp_lane() != 0 || units == 0u) return;
    atomic_add(args.weights.at[batch_splats[i]], units);
    atomic_add(args.tiles.at[batch_splats[i]], 1u);
}
#endif
#endif
