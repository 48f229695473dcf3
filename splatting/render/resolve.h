// Converts a frame's floats to 8-bit RGBA: either its colours, or another layer through a logarithmic colour map.
#ifndef TRINE_SPLATTING_RENDER_RESOLVE_H
#define TRINE_SPLATTING_RENDER_RESOLVE_H

#include "splatting/framebuffer.h"

BEGIN_KERNEL_TYPES
CONST int RESOLVED_PER_TEAM = 1024;

struct ResolveArgs {
    CONST_PTR(vec4) rgba;
    CONST_PTR(float) values;  // the layer to map; 0 shows the palette's first colour
    CONST_PTR(uint) palette;
    PTR(uint) pixels;
    int count;
    int colours;                  // in the palette; 0 to convert `rgba` instead
    float first_log2, last_log2;  // log2 of the values of the palette's first and last colours
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
ARGUMENTS(ResolveArgs)

FN uint palette_colour(float value) {
    float share = value > 0.0f ? (log2(value) - args.first_log2) / (args.last_log2 - args.first_log2) : 0.0f;
    return args.palette.at[int(clamp(share, 0.0f, 1.0f) * float(args.colours - 1))];
}

FN void run() {
    FOR_LANES(i, team() * RESOLVED_PER_TEAM, min((team() + 1) * RESOLVED_PER_TEAM, args.count)) {
        args.pixels.at[i] = args.colours > 0 ? palette_colour(args.values.at[i]) : pack_rgba(args.rgba.at[i]);
    }
}
#endif
#endif
