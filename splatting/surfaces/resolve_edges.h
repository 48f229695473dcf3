// Mixes the edge layer into the framebuffer's colours, by its coverage of each pixel.
#ifndef TRINE_SPLATTING_SURFACES_RESOLVE_EDGES_H
#define TRINE_SPLATTING_SURFACES_RESOLVE_EDGES_H

#include "splatting/framebuffer.h"

BEGIN_KERNEL_TYPES
CONST int EDGE_PIXELS_PER_TEAM = 1024;

struct ResolveEdgesArgs {
    Framebuffer framebuffer;
    EdgeLayer edges;
    int pixels, unused;
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
ARGUMENTS(ResolveEdgesArgs)

FN void run() {
    FOR_LANES(i, team() * EDGE_PIXELS_PER_TEAM, min((team() + 1) * EDGE_PIXELS_PER_TEAM, args.pixels)) {
        float coverage = args.edges.coverage.at[i];
        if (coverage == 0.0f) continue;
        args.framebuffer.rgba.at[i] = pack_rgba((1.0f - coverage) * unpack_rgba(args.framebuffer.rgba.at[i]) +
                                                coverage * unpack_rgba(args.edges.framebuffer.rgba.at[i]));
    }
}
#endif
#endif
