// Spacetime Gaussians (Li et al. 2024) at one time. With d the time since a splat's peak, its mean is a cubic in d, its
// quaternion is linear in d, and its opacity is multiplied by exp(-(d / duration)^2).
#ifndef TRINE_SPLATTING_GENERATORS_SPACETIME_H
#define TRINE_SPLATTING_GENERATORS_SPACETIME_H

#include "splatting/render/form.h"

BEGIN_KERNEL_TYPES
struct ALIGNED Life {
    vec4 mean;       // and the time of the peak
    vec4 linear;     // and 1 / duration
    vec4 quadratic;  // and the opacity at the peak
    vec4 cubic, scales, rotation, spin;
};
DECLARE_PTR(Life, 16)

struct SpacetimeArgs {
    FilledSplats splats;
    CONST_PTR(Life) lives;
    float time;
    int count;
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
ARGUMENTS(SpacetimeArgs)

FN void live(int splat) {
    vec4 mean = args.lives.at[splat].mean, linear = args.lives.at[splat].linear,
         quadratic = args.lives.at[splat].quadratic;
    float d = args.time - mean.w, x = d * linear.w, opacity = quadratic.w * exp(-x * x);
    Form form = {vec3(mean + d * (linear + d * (quadratic + d * args.lives.at[splat].cubic))),
                 vec3(args.lives.at[splat].scales), args.lives.at[splat].rotation + d * args.lives.at[splat].spin,
                 opacity};
    store_form(args.splats, splat, form);
}

FN void run() { FOR_OWN_SPLATS(splat, args.count) live(splat); }
#endif
#endif
