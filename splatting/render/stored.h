// A splat as the device stores it. Culling reads only the first part, and a filter replaces at most the first three.
//
//   vec4   sphere     the mean, and the largest standard deviation. That is negated while the splat cannot be seen
//   uvec4  shape      a quaternion (x, y, z, w) of any length, in signed 16-bit integers; then, in halves, the three
//                     standard deviations as fractions of the largest, and the opacity
//   uvec4  base       the first of the blocks that hold 3 (degree + 1)^2 halves, in the order of Splats::harmonics
//   uvec4  harmonics  the other blocks
#ifndef TRINE_SPLATTING_RENDER_STORED_H
#define TRINE_SPLATTING_RENDER_STORED_H

#include "compute/dialect/types.h"

BEGIN_KERNEL_TYPES
CONST int HALVES_PER_BLOCK = 8;
CONST int FILLED_PER_TEAM = 256;  // by the kernels that take splats one at a time
CONST float HIDDEN = -1e36f;      // the size of a splat that has no form at all
CONST float LARGEST_HALF = 65504.0f;
CONST float FIRST_HARMONIC = 0.28209479177f;

struct StoredSplats {
    CONST_PTR(vec4) spheres;
    CONST_PTR(uvec4) shapes;
    CONST_PTR(uvec4) bases;
    CONST_PTR(uvec4) harmonics;
};

struct FilledSplats {
    PTR(vec4) spheres;
    PTR(uvec4) shapes;
    PTR(uvec4) bases;
    PTR(uvec4) harmonics;
};

HOST_FN int harmonic_values(int degree) { return 3 * (degree + 1) * (degree + 1); }
HOST_FN int harmonic_blocks(int degree) { return (harmonic_values(degree) + HALVES_PER_BLOCK - 1) / HALVES_PER_BLOCK; }
END_KERNEL_TYPES

#ifdef KERNEL_BODY
FN vec2 unpack_halves(uint bits) { return to_vec2(unpackFloat2x16(bits)); }
FN uint pack_halves(float low, float high) { return packFloat2x16(to_half2(vec2(low, high))); }
FN float low_short(uint bits) { return float(int(bits << 16) >> 16); }
FN float high_short(uint bits) { return float(int(bits) >> 16); }
#endif

#endif
