// What the projection of trainable splats and its backward pass share. render/ewa.h has the mathematics.
#ifndef TRINE_SPLATTING_TRAINING_PROJECTION_H
#define TRINE_SPLATTING_TRAINING_PROJECTION_H

#include "splatting/render/ewa.h"
#include "splatting/render/spherical_harmonics.h"
#include "splatting/training/parameters.h"

BEGIN_KERNEL_TYPES
// A splat's record of one view is NOT_VISIBLE, or its footprint's slot within its chunk. Above that, from
// FIRST_CLAMP_BIT, is a bit for each channel of its colour that was clamped to 0.
CONST int NOT_VISIBLE = -1, FIRST_CLAMP_BIT = CHUNK;
END_KERNEL_TYPES

#ifdef KERNEL_BODY
FN vec3 eye_of(View view) { return vec3(view.right.w, view.down.w, view.forward.w); }
FN mat3 axes_of(View view) { return mat3(vec3(view.right), vec3(view.down), vec3(view.forward)); }

// The rows of J Q, from those of the Jacobian in the camera's frame.
FN Jacobian in_splat_frame(Jacobian j, View view, vec4 q) {
    Jacobian rows = {times_rotation(axes_of(view) * j.x, vec3(q), q.w),
                     times_rotation(axes_of(view) * j.y, vec3(q), q.w)};
    return rows;
}

// The harmonics that multiply one of a channel's quads. Those above the degree are 0.
FN float harmonic_up_to(int degree, int n, vec3 d) { return n < (degree + 1) * (degree + 1) ? sh_basis(n, d) : 0.0f; }
FN vec4 harmonics_of_quad(int degree, int quad, vec3 d) {
    return vec4(harmonic_up_to(degree, 4 * quad, d), harmonic_up_to(degree, 4 * quad + 1, d),
                harmonic_up_to(degree, 4 * quad + 2, d), harmonic_up_to(degree, 4 * quad + 3, d));
}

FN vec4 coefficients_of(ParameterSet set, int splat, int channel, int quad) {
    return set.quads.at[quad_index(splat, SH_QUAD + channel * CHANNEL_QUADS + quad)];
}
#endif
#endif
