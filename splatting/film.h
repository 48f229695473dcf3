// The images of one camera in many worlds, each [world, y, x].
#ifndef TRINE_SPLATTING_FILM_H
#define TRINE_SPLATTING_FILM_H

#include "compute/dialect/types.h"

BEGIN_KERNEL_TYPES
struct Film {
    PTR(uint) rgba;     // a byte each, from the lowest
    PTR(float) depth;   // along the camera's z, or 0
    PTR(int) segments;  // what is at that depth, or -1
};

// Where a pixel's rays end at two depths, splats may lie between them. So the rays that end far from the centre's go
// to a film of their own. Splats are blended over both, and then the two are joined.
struct Fringe {
    Film film;
    PTR(float) shares;  // of the pixel's rays
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
// NOLINTNEXTLINE(bugprone-incorrect-roundings): it is not negative, and GLSL has no lround
FN uint to_byte(float x) { return uint(255.0f * clamp(x, 0.0f, 1.0f) + 0.5f); }

FN uint pack_rgba(vec4 c) { return to_byte(c.x) | to_byte(c.y) << 8 | to_byte(c.z) << 16 | to_byte(c.w) << 24; }

FN vec4 unpack_rgba(uint bits) {
    return (1.0f / 255.0f) *
           vec4(float(bits & 255u), float(bits >> 8 & 255u), float(bits >> 16 & 255u), float(bits >> 24));
}
#endif

#endif
