// Blends splats over the solid surfaces that a film already has. A splat whose mean is behind a pixel's surface is
// hidden there. Where the others let less than half through, the one that takes T below that gives depth and segment.
#ifndef TRINE_SPLATTING_RENDER_BLEND_OVER_H
#define TRINE_SPLATTING_RENDER_BLEND_OVER_H

#include "splatting/film.h"
#include "splatting/render/tile.h"

BEGIN_KERNEL_TYPES
struct BlendOverArgs {
    Listing listing;
    Film film;
    CONST_PTR(int) chunk_segments;  // for the chunks of one view
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
ARGUMENTS(BlendOverArgs)

CONST float NO_SURFACE = 3e38f;
CONST uint NO_SLOT = ~0u;

SHARED(float, depths, WARPS* BATCH)
SHARED(uint, batch_slots, WARPS* BATCH)
float surface[PIXELS];
uint median[PIXELS];  // a slot

FN void begin_pixel(int k, int index) {
    float depth = index >= 0 ? args.film.depth.at[index] : 0.0f;
    surface[k] = depth > 0.0f ? depth : NO_SURFACE;
    median[k] = NO_SLOT;
}

FN void note_footprint(int i, Footprint f, uint slot) {
    depths[i] = f.depth;
    batch_slots[i] = slot;
}

FN bool is_open(int i, int k) { return depths[i] <= surface[k]; }
FN void leave_footprint(int) {}
FN void track(int i, int k, float) { median[k] = through[k] >= 0.5f ? batch_slots[i] : median[k]; }

FN float depth_of(uint slot) { return slot == NO_SLOT ? 0.0f : load_footprint(args.listing.footprints, slot).depth; }

// Keeps the later of the two.
FN void merge_pixel(int k, int distance) {
    uint other = warp_read(median[k], warp_lane() ^ distance);
    float depth = depth_of(median[k]), other_depth = warp_shuffle_xor(depth, distance);
    if (other_depth > depth || (other_depth == depth && other > median[k])) median[k] = other;
}

FN void end_pixel(int k, int index) {
    if (through[k] == 1.0f) return;
    vec4 behind = unpack_rgba(args.film.rgba.at[index]);
    args.film.rgba.at[index] = pack_rgba(vec4(blended_over(vec3(behind), k), 1.0f - through[k] * (1.0f - behind.w)));
    if (through[k] >= 0.5f) return;
    args.film.depth.at[index] = depth_of(median[k]);
    args.film.segments.at[index] = args.chunk_segments.at[int(median[k]) % args.listing.bins.slots_per_view / CHUNK];
}

#include "splatting/render/walk.h"
#endif
#endif
