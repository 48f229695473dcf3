// Chooses the output of a blend kernel, by how the kernel is built.
//
// An output declares the kernel's arguments, which include `BinnedSplats binned`, and these hooks. In them k is one of
// the lane's pixels, and i a footprint's index in the team's batches, [warp, BATCH].
//
//   begin_pixel(k, index)                before the tile is blended. index is in [view, y, x], or -1 outside the image
//   stage_footprint(i, footprint, slot)  as the footprint enters a batch. It may change the footprint
//   accumulate(i, k, weight)             before the transmittance is updated; weight = alpha T / MAX_ALPHA
//   end_footprint(i)                     after the footprint is blended, with the whole warp; on coarse tiles only
//   merge_pixel(k, lane_mask)            adds in another sub-warp's values, which warp_shuffle_xor gives
//   end_pixel(k, index)                  stores the result, for a pixel inside the image
//
// The output over surfaces has three more:
//
//   needs_depth_test()                   whether any pixel of the tile has a surface; with the whole warp
//   passes_depth_test(i, k)              whether the pixel shows this footprint
//   hides_the_rest(i, k)                 whether every later footprint fails that test
#ifndef TRINE_SPLATTING_RENDER_OUTPUT_H
#define TRINE_SPLATTING_RENDER_OUTPUT_H

#if defined(OVER_SURFACES)
#include "splatting/render/output_framebuffer.h"
#elif defined(CONTRIBUTIONS)
#include "splatting/budget/output_contributions.h"
#elif defined(FORWARD)
#include "splatting/training/output_forward.h"
#elif defined(BACKWARD)
#include "splatting/training/output_backward.h"
#else
#include "splatting/render/output_layers.h"
#endif

#ifndef OVER_SURFACES
FN bool needs_depth_test() { return false; }
FN bool passes_depth_test(int, int) { return true; }
FN bool hides_the_rest(int, int) { return false; }
#endif

#endif
