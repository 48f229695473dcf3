// How a device stores the splats that are being trained. A splat's 59 parameters are 15 quads of floats:
//
//   MEAN_QUAD      the mean, and the logit of the opacity
//   ROTATION_QUAD  a quaternion (x, y, z, w) of any length
//   SCALE_QUAD     the logarithms of the three scales; and for densification, a moving average of `centre_gradient`
//                  (project_backward.h)
//   SH_QUAD on     [channel, 4]: the 16 spherical harmonic (SH) coefficients of red, of green and of blue
//
// The array is [block, quad, splat of the block], so a warp's loads of one quad are contiguous. Gradients and Adam's
// moments have the same layout. As in bins.h, splats come in chunks, each of which is filled from its start.
#ifndef TRINE_SPLATTING_TRAINING_PARAMETERS_H
#define TRINE_SPLATTING_TRAINING_PARAMETERS_H

#include "splatting/intrinsics.h"
#include "splatting/render/bins.h"
#include "splatting/render/view.h"

BEGIN_KERNEL_TYPES
CONST int MEAN_QUAD = 0, ROTATION_QUAD = 1, SCALE_QUAD = 2, SH_QUAD = 3;
CONST int CHANNEL_QUADS = 4, SH_QUADS = 3 * CHANNEL_QUADS, SPLAT_QUADS = SH_QUAD + SH_QUADS;
CONST int SPLAT_BLOCK = 32;
CONST float DEAD_OPACITY = 0.005f;  // densification moves a splat of less

HOST_FN int quad_index(int splat, int quad) {
    return (splat / SPLAT_BLOCK * SPLAT_QUADS + quad) * SPLAT_BLOCK + splat % SPLAT_BLOCK;
}

// How many of a channel's quads hold the coefficients up to a degree.
HOST_FN int channel_quads(int degree) { return ((degree + 1) * (degree + 1) + 3) / 4; }

struct ParameterSet {
    PTR(vec4) quads;
    CONST_PTR(int) chunk_sizes;
    int degree;     // higher harmonics are left out
    int activated;  // whether the quads hold scales and opacities in place of their logarithms and logits
    int antialiased;
    int slots;  // CHUNK for each chunk
};

struct ALIGNED PosedCamera {
    View view;  // whose axes have a length of 1
    Intrinsics lens;
    float gradient_scale;  // takes the units of this camera's image gradient to those of the loss
    int unused;
};
DECLARE_PTR(PosedCamera, 16)
END_KERNEL_TYPES

#ifdef KERNEL_BODY
FN float logistic(float x) { return 1.0f / (1.0f + exp(-x)); }
FN vec3 exp_of(vec3 v) { return vec3(exp(v.x), exp(v.y), exp(v.z)); }
FN vec4 zero_quad() { return vec4(0.0f, 0.0f, 0.0f, 0.0f); }

// All of a splat but its colour, or the gradient of that.
struct Geometry {
    vec3 mean, scales;
    vec4 rotation;
    float opacity;
};

FN Geometry load_geometry(ParameterSet set, int splat) {
    vec4 mean = set.quads.at[quad_index(splat, MEAN_QUAD)];
    vec3 scales = vec3(set.quads.at[quad_index(splat, SCALE_QUAD)]);
    Geometry g = {vec3(mean), set.activated != 0 ? scales : exp_of(scales),
                  set.quads.at[quad_index(splat, ROTATION_QUAD)], set.activated != 0 ? mean.w : logistic(mean.w)};
    return g;
}
#endif
#endif
