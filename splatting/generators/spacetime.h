// Spacetime Gaussians (Li et al. 2024) at one time. With d the time since a splat's peak, its mean is a cubic in d, its
// quaternion is linear in d, and its opacity is multiplied by exp(-(d / duration)^2).
#ifndef TRINE_SPLATTING_GENERATORS_SPACETIME_H
#define TRINE_SPLATTING_GENERATORS_SPACETIME_H

#include "splatting/render/gaussian.h"

BEGIN_KERNEL_TYPES
struct ALIGNED SpacetimeGaussian {
    vec4 mean;       // w is the time of the peak
    vec4 linear;     // w is 1 / duration
    vec4 quadratic;  // w is the opacity at the peak
    vec4 cubic, scales, rotation, spin;
};
DECLARE_PTR(SpacetimeGaussian, 16)

struct SpacetimeArgs {
    WritableSplats splats;
    CONST_PTR(SpacetimeGaussian) gaussians;
    float time;
    int count;
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
ARGUMENTS(SpacetimeArgs)

FN void evaluate(int splat) {
    vec4 mean = args.gaussians.at[splat].mean, linear = args.gaussians.at[splat].linear,
         quadratic = args.gaussians.at[splat].quadratic;
    float d = args.time - mean.w, x = d * linear.w, opacity = quadratic.w * exp(-x * x);
    Gaussian gaussian = {vec3(mean + d * (linear + d * (quadratic + d * args.gaussians.at[splat].cubic))),
                         vec3(args.gaussians.at[splat].scales),
                         args.gaussians.at[splat].rotation + d * args.gaussians.at[splat].spin, opacity};
    store_gaussian(args.splats, splat, gaussian);
}

FN void run() { FOR_TEAM_SPLATS(splat, args.count) evaluate(splat); }
#endif
#endif
