// One camera's colour, depth and segmentation images in many worlds, each [world, y, x].
#ifndef TRINE_SPLATTING_FRAMEBUFFER_H
#define TRINE_SPLATTING_FRAMEBUFFER_H

#include "compute/dialect/types.h"

BEGIN_KERNEL_TYPES
struct Framebuffer {
    PTR(uint) rgba;     // a byte for each channel, with red lowest
    PTR(float) depth;   // along the camera's z; 0 where there is nothing
    PTR(int) segments;  // the id of what is at that depth, or -1
};

// A second depth layer, for antialiasing the silhouettes of surfaces against splats. At a silhouette a pixel's samples
// end at two depths, and splats may lie between them. So the samples that end far from the central one go to this
// layer. Splats are blended over both layers, which are then mixed by coverage.
struct EdgeLayer {
    Framebuffer framebuffer;
    PTR(float) coverage;  // the fraction of the pixel's samples that are in this layer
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
