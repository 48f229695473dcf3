// How a device stores splats: as four arrays of 16-byte records.
//
//   spheres   vec4   the mean, and the size: the largest standard deviation. Frustum culling reads nothing else.
//                    A negative size hides the splat
//   shapes    uvec4  a quaternion (x, y, z, w) of any length, as four signed 16-bit integers; then, in half precision,
//                    the three standard deviations as fractions of the size, and the opacity
//   sh_first  uvec4  the first block of spherical harmonic (SH) coefficients. They are 3 (degree + 1)^2 halves, in the
//                    order [coefficient, RGB], eight to a block
//   sh_rest   uvec4  [splat, block]: the other blocks
//
// A budget or a crop box replaces at most the first three arrays, and shares the last.
#ifndef TRINE_SPLATTING_RENDER_PACKED_SPLATS_H
#define TRINE_SPLATTING_RENDER_PACKED_SPLATS_H

#include "compute/dialect/types.h"

BEGIN_KERNEL_TYPES
CONST int HALVES_PER_BLOCK = 8;
CONST int SPLATS_PER_TEAM = 256;  // in the kernels that loop with FOR_TEAM_SPLATS
CONST float HIDDEN = -1e36f;      // the size of a hidden splat whose other records may hold anything
CONST float LARGEST_HALF = 65504.0f;
CONST float SH_C0 = 0.28209479177f;  // the harmonic of degree 0, 1 / (2 sqrt(pi))

struct PackedSplats {
    CONST_PTR(vec4) spheres;
    CONST_PTR(uvec4) shapes;
    CONST_PTR(uvec4) sh_first;
    CONST_PTR(uvec4) sh_rest;
};

struct WritableSplats {
    PTR(vec4) spheres;
    PTR(uvec4) shapes;
    PTR(uvec4) sh_first;
    PTR(uvec4) sh_rest;
};

// How many SH halves, and how many blocks, one splat has.
HOST_FN int sh_values(int degree) { return 3 * (degree + 1) * (degree + 1); }
HOST_FN int sh_blocks(int degree) { return (sh_values(degree) + HALVES_PER_BLOCK - 1) / HALVES_PER_BLOCK; }
END_KERNEL_TYPES

#ifdef KERNEL_BODY
FN vec2 unpack_halves(uint bits) { return unpackHalf2x16(bits); }
FN uint pack_halves(float low, float high) { return packHalf2x16(vec2(low, high)); }
FN float low_short(uint bits) { return float(int(bits << 16) >> 16); }
FN float high_short(uint bits) { return float(int(bits) >> 16); }
#endif

#endif
