// Turns a frame's floats into the bytes that a screen shows: its colours, or a layer of values through a palette.
#ifndef TRINE_SPLATTING_RENDER_DEVELOP_H
#define TRINE_SPLATTING_RENDER_DEVELOP_H

#include "splatting/film.h"

BEGIN_KERNEL_TYPES
CONST int DEVELOPED_PER_TEAM = 1024;

struct DevelopArgs {
    CONST_PTR(vec4) rgba;
    CONST_PTR(float) values;  // 0 shows the palette's first colour
    CONST_PTR(uint) palette;
    PTR(uint) pixels;
    int count;
    int colours;                  // in the palette, or 0
    float first_log2, last_log2;  // of the values at its ends
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
ARGUMENTS(DevelopArgs)

FN uint through_palette(float value) {
    float share = value > 0.0f ? (log2(value) - args.first_log2) / (args.last_log2 - args.first_log2) : 0.0f;
    return args.palette.at[int(clamp(share, 0.0f, 1.0f) * float(args.colours - 1))];
}

FN void run() {
    FOR_LANES(i, team() * DEVELOPED_PER_TEAM, min((team() + 1) * DEVELOPED_PER_TEAM, args.count)) {
        args.pixels.at[i] = args.colours > 0 ? through_palette(args.values.at[i]) : pack_rgba(args.rgba.at[i]);
    }
}
#endif
#endif
