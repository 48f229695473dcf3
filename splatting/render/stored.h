// A splat as the device stores it. Culling reads only the first of three parts.
//
//   vec4   sphere     the mean, and the largest standard deviation
//   uvec4  shape      a quaternion (x, y, z, w) of any length, in signed 16-bit integers; then, in halves, the three
//                     standard deviations as fractions of the largest, and the opacity
//   uvec4  harmonics  as many as hold 3 (degree + 1)^2 halves, in the order of Splats::harmonics
#ifndef TRINE_SPLATTING_RENDER_STORED_H
#define TRINE_SPLATTING_RENDER_STORED_H

#include "compute/dialect/types.h"

BEGIN_KERNEL_TYPES
CONST int HALVES_PER_BLOCK = 8;

HOST_FN int harmonic_blocks(int degree) {
    return (3 * (degree + 1) * (degree + 1) + HALVES_PER_BLOCK - 1) / HALVES_PER_BLOCK;
}
END_KERNEL_TYPES

#endif
