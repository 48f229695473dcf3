// The hooks with which the blend's backward pass loads its pixels and its footprints. batch_backward.h has the rest.
#ifndef TRINE_SPLATTING_TRAINING_OUTPUT_BACKWARD_H
#define TRINE_SPLATTING_TRAINING_OUTPUT_BACKWARD_H

#include "splatting/render/tile.h"
#include "splatting/training/footprint_sums.h"

BEGIN_KERNEL_TYPES
struct BlendBackwardArgs {
    BinnedSplats binned;
    CONST_PTR(vec4) colours;   // [slot]: with log2_opacity
    CONST_PTR(vec4) rgba;      // [y, x]: what the forward pass gave
    CONST_PTR(vec4) gradient;  // [y, x]: of the loss, with respect to that
    PTR(int64) sums;           // [slot, FOOTPRINT_SUMS], which are added to
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
ARGUMENTS(BlendBackwardArgs)

SHARED(uint, batch_slots, WARPS* BATCH)
SHARED(vec2, row_coordinates, WARPS* BATCH)  // v in the tile's first row, and its increment

float red_gradient[PIXELS], green_gradient[PIXELS], blue_gradient[PIXELS];
float remaining[PIXELS];  // the loss, to first order, of all that lies behind the footprints so far

FN void begin_pixel(int k, int index) {
    vec4 nothing = vec4(0.0f, 0.0f, 0.0f, 0.0f), rgba = args.rgba.at[max(index, 0)];
    vec4 g = index >= 0 ? args.gradient.at[max(index, 0)] : nothing;
    red_gradient[k] = g.x;
    green_gradient[k] = g.y;
    blue_gradient[k] = g.z;
    remaining[k] = dot(vec3(g), vec3(rgba)) - g.w * (1.0f - rgba.w);
}

FN void stage_footprint(int i, REF(Footprint) f, uint slot) {
    vec4 colour = args.colours.at[slot];
    f.colour = vec3(colour);
    f.log2_opacity = colour.w;
    batch_slots[i] = slot;
    row_coordinates[i] = vec2(f.scale_y * (float(tile_y) + 0.5f - f.centre.y), f.scale_y);
}

FN void accumulate(int, int, float) {}
FN void end_footprint(int) {}
FN void end_pixel(int, int) {}
#endif
#endif
