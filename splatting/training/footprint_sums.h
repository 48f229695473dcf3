// The gradient of a loss with respect to one footprint, as nine sums over its pixels.
//
// Let e = dL / d ln(alpha) at a pixel, and (u, v) the pixel's offset in the footprint's own coordinates:
//
//   u = scale_x (x - shear y),    v = scale_y y,    log2 alpha = log2_opacity - u^2 - v^2.
//
// The sums are the moments of e up to the second, and dL / d colour. Since |u| and |v| are under 3, none depends on the
// footprint's size or shape, and one fixed-point format serves all. Integer sums do not depend on their order.
#ifndef TRINE_SPLATTING_TRAINING_FOOTPRINT_SUMS_H
#define TRINE_SPLATTING_TRAINING_FOOTPRINT_SUMS_H

#include "compute/dialect/wide.h"

BEGIN_KERNEL_TYPES
CONST int SUM_E = 0, SUM_U = 1, SUM_V = 2, SUM_UU = 3, SUM_UV = 4, SUM_VV = 5, SUM_COLOUR = 6, FOOTPRINT_SUMS = 9;

// An image's gradient should be about 1 in size, at most.
CONST float FIXED_POINT_ONE = 4294967296.0f, MAX_FIXED_POINT_TERM = 1e6f;
END_KERNEL_TYPES

#ifdef KERNEL_BODY
FN int64 to_fixed_point(float x) {
    return int64(FIXED_POINT_ONE * clamp(x, -MAX_FIXED_POINT_TERM, MAX_FIXED_POINT_TERM));
}
FN float from_fixed_point(int64 x) { return (1.0f / FIXED_POINT_ONE) * float(x); }
#endif
#endif
