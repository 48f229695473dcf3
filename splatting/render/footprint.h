// A splat's footprint: the 2D Gaussian that it projects to in one view.
//
// At an offset d = (x, y) pixels from its centre, alpha = opacity exp(-d' S^-1 d / 2), where S is the covariance on the
// screen and S^-1 is the conic. A footprint holds the conic's Cholesky factor, scaled for powers of 2:
//
//   log2 alpha = log2_opacity - (scale_x (x - shear y))^2 - (scale_y y)^2.
//
// Unlike the expanded conic, a x^2 + 2 b x y + c y^2, this keeps its precision for long, thin splats.
#ifndef TRINE_SPLATTING_RENDER_FOOTPRINT_H
#define TRINE_SPLATTING_RENDER_FOOTPRINT_H

#include "splatting/render/packed_splats.h"

BEGIN_KERNEL_TYPES
// Under Vulkan, only a vec4 or a uvec4 is sure to be loaded or stored in one instruction.
struct ALIGNED PackedFootprint {
    vec4 ellipse;  // the centre, scale_x and scale_y
    uvec4 rest;    // the shear; log2_opacity and the colour, in half precision; the depth
};
DECLARE_PTR(PackedFootprint, 16)
END_KERNEL_TYPES

#ifdef KERNEL_BODY
CONST float LOG2_MIN_ALPHA = -7.99435344f;  // log2(1/255): a lower alpha counts as 0
CONST float MIN_RADIUS_SQUARED = 1e-6f;     // rounding to half precision may take log2_opacity below LOG2_MIN_ALPHA

struct Footprint {
    vec2 centre;  // pixels
    float scale_x, scale_y, shear, log2_opacity;
    vec3 colour;
    float depth;  // of the splat's mean, along the camera's z
};

FN void store_footprint(PTR(PackedFootprint) footprints, int slot, Footprint f) {
    footprints.at[slot].ellipse = vec4(f.centre.x, f.centre.y, f.scale_x, f.scale_y);
    footprints.at[slot].rest = uvec4(uint(floatBitsToInt(f.shear)), pack_halves(f.log2_opacity, f.colour.x),
                                     pack_halves(f.colour.y, f.colour.z), uint(floatBitsToInt(f.depth)));
}

FN Footprint load_footprint(CONST_PTR(PackedFootprint) footprints, uint slot) {
    vec4 ellipse = footprints.at[slot].ellipse;
    uvec4 rest = footprints.at[slot].rest;
    vec2 opacity_red = unpack_halves(rest.y), green_blue = unpack_halves(rest.z);
    Footprint f = {vec2(ellipse.x, ellipse.y),  ellipse.z,     ellipse.w,
                   intBitsToFloat(int(rest.x)), opacity_red.x, vec3(opacity_red.y, green_blue.x, green_blue.y),
                   intBitsToFloat(int(rest.w))};
    return f;
}

// The contour on which a footprint's alpha is 1/255. Its extent thus depends on the opacity, and is not a fixed number
// of standard deviations. At y = t half_height, for t from -1 to 1, its two sides are at
//
//   x = skew t +- half_chord sqrt(1 - t^2).
struct Ellipse {
    vec2 centre;
    float half_chord, half_height, skew;
};

FN Ellipse ellipse_of(Footprint f) {
    float radius = sqrt(max(f.log2_opacity - LOG2_MIN_ALPHA, MIN_RADIUS_SQUARED)), half_height = radius / f.scale_y;
    Ellipse ellipse = {f.centre, radius / f.scale_x, half_height, f.shear * half_height};
    return ellipse;
}

// Half the width of the ellipse's bounding box.
FN float half_width_of(Ellipse e) { return sqrt(e.half_chord * e.half_chord + e.skew * e.skew); }
#endif

#endif
