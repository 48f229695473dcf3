// The blend's output for training: premultiplied RGBA, from colours and opacities in full precision.
#ifndef TRINE_SPLATTING_TRAINING_OUTPUT_FORWARD_H
#define TRINE_SPLATTING_TRAINING_OUTPUT_FORWARD_H

#include "splatting/render/tile.h"

BEGIN_KERNEL_TYPES
struct BlendForwardArgs {
    BinnedSplats binned;
    CONST_PTR(vec4) colours;  // [slot]: with log2_opacity
    PTR(vec4) rgba;           // [y, x]
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
ARGUMENTS(BlendForwardArgs)

FN void begin_pixel(int, int) {}
FN void accumulate(int, int, float) {}
FN void end_footprint(int) {}

FN void stage_footprint(int, REF(Footprint) f, uint slot) {
    vec4 colour = args.colours.at[slot];
    f.colour = vec3(colour);
    f.log2_opacity = colour.w;
}

FN void end_pixel(int k, int index) { args.rgba.at[index] = vec4(red[k], green[k], blue[k], 1.0f - transmittance[k]); }
#endif
#endif
