// Slices 6DGS Gaussians (Gao et al. 2025), which are over position and direction: it conditions them on the direction
// from one eye. With the covariance [A B; B' D], and x the direction to the splat less its mean direction,
//
//   mean += B D^-1 x,    opacity *= exp(-lambda x' D^-1 x),    colour = sigmoid(sum of harmonics).
//
// The conditional covariance, A - B D^-1 B', is the same for every eye, so it is stored as any splat's is.
#ifndef TRINE_SPLATTING_GENERATORS_DIRECTIONAL_H
#define TRINE_SPLATTING_GENERATORS_DIRECTIONAL_H

#include "splatting/render/gaussian.h"
#include "splatting/render/spherical_harmonics.h"

BEGIN_KERNEL_TYPES
// With the Cholesky factor C C' = D, x is first whitened to y = C^-1 x, which avoids cancellation.
struct ALIGNED DirectionTerms {
    vec4 white_x, white_y, white_z;  // the rows of C^-1, with the mean direction in w
    vec4 shift_x, shift_y, shift_z;  // the columns of B C^-T, with lambda in w
};
DECLARE_PTR(DirectionTerms, 16)

struct DirectionalArgs {
    PackedSplats from;
    WritableSplats to;  // of degree 0
    CONST_PTR(DirectionTerms) terms;
    vec3 eye;
    int count, degree, unused;
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
ARGUMENTS(DirectionalArgs)

FN void store_colour(int splat, vec3 direction) {
    load_sh(args.from, splat, args.degree, args.degree);
    vec3 sum = evaluate_sh(direction, args.degree, 0.0f);
    vec3 first = (vec3(sigmoid(sum.x), sigmoid(sum.y), sigmoid(sum.z)) - vec3(0.5f)) / SH_C0;
    args.to.sh_first.at[splat] = uvec4(pack_halves(first.x, first.y), pack_halves(first.z, 0.0f), 0u, 0u);
}

FN void slice(int splat) {
    Gaussian gaussian = unpack_gaussian(args.from.spheres.at[splat], args.from.shapes.at[splat]);
    DirectionTerms s = args.terms.at[splat];
    vec3 offset = gaussian.mean - args.eye, direction = inversesqrt(dot(offset, offset) + SMALLEST_SIZE) * offset;
    vec3 x = direction - vec3(s.white_x.w, s.white_y.w, s.white_z.w);
    vec3 y = x * mat3(vec3(s.white_x), vec3(s.white_y), vec3(s.white_z));
    gaussian.mean += mat3(vec3(s.shift_x), vec3(s.shift_y), vec3(s.shift_z)) * y;
    gaussian.opacity *= exp(-s.shift_x.w * dot(y, y));
    store_gaussian(args.to, splat, gaussian);
    store_colour(splat, direction);
}

FN void run() { FOR_TEAM_SPLATS(splat, args.count) slice(splat); }
#endif
#endif
