// How a kept splat changes to stand in for the dropped splats that are merged into it.
//
// Level of detail l keeps the first count >> l splats of a ranking, and has a delta for each. A delta of zeros changes
// nothing. It is in the splat's own axes and size, so it follows a splat that moves.
#ifndef TRINE_SPLATTING_BUDGET_MERGE_DELTA_H
#define TRINE_SPLATTING_BUDGET_MERGE_DELTA_H

#include "compute/dialect/types.h"

BEGIN_KERNEL_TYPES
CONST int LOD_LEVELS = 8;

struct MergeDelta {
    vec3 shift, growth;  // added to the mean and the scales, in units of the largest scale
    vec3 turn;           // the quaternion (turn, 1), in the splat's own frame
    vec3 tint;           // added to the SH coefficient of degree 0
    float opacity_gain;  // the opacity is multiplied by 1 + this
};

// Sixteen halves: a MergeDelta, one that is unused, and a ramp. As a budget falls from the level before to this one,
// the ramp gives the two fractions of the way at which the delta begins to apply, and applies in full.
struct ALIGNED PackedMergeDelta {
    uvec4 first, second;
};
DECLARE_PTR(PackedMergeDelta, 16)
END_KERNEL_TYPES

#endif
