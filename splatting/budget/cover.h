// How a kept splat changes to cover for those that it has absorbed.
//
// Level l keeps the first count >> l splats of a ranking, and has a cover for each of them. A cover of zeros changes
// nothing. It is in the splat's own axes and sizes, so it follows a splat that moves.
#ifndef TRINE_SPLATTING_BUDGET_COVER_H
#define TRINE_SPLATTING_BUDGET_COVER_H

#include "compute/dialect/types.h"

BEGIN_KERNEL_TYPES
CONST int COVER_LEVELS = 8;

struct Cover {
    vec3 shift, growth;  // added to the mean and the scales, in units of the largest scale
    vec3 turn;           // the quaternion (turn, 1), in the splat's own frame
    vec3 tint;           // added to the first harmonic
    float thickening;    // the opacity is multiplied by 1 + this
};

// Its halves in that order, one that is unused, and a ramp: the shares of the level before's other splats that have
// been dropped when the cover begins to apply, and when it applies in full.
struct ALIGNED PackedCover {
    uvec4 first, second;
};
DECLARE_PTR(PackedCover, 16)
END_KERNEL_TYPES

#endif
