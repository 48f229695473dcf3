// Writes the gradients of a set of activated parameters, for another library's optimiser. A team has a chunk.
#ifndef TRINE_SPLATTING_TRAINING_STORE_GRADIENTS_H
#define TRINE_SPLATTING_TRAINING_STORE_GRADIENTS_H

#include "splatting/training/project_backward.h"

BEGIN_KERNEL_TYPES
struct StoreGradientsArgs {
    ParameterSet set;
    ViewRecords views;
    PTR(vec4) gradients;
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
ARGUMENTS(StoreGradientsArgs)

FN void run() {
    FOR_LANES(splat, team() * CHUNK, team() * CHUNK + args.set.chunk_sizes.at[team()]) {
        project_backward(args.set, args.views, splat, load_geometry(args.set, splat));
        args.gradients.at[quad_index(splat, MEAN_QUAD)] = vec4(gradient.mean, gradient.opacity);
        args.gradients.at[quad_index(splat, ROTATION_QUAD)] = gradient.rotation;
        args.gradients.at[quad_index(splat, SCALE_QUAD)] = vec4(gradient.scales, 0.0f);
        FOR_OWNED(quad, SH_QUADS) args.gradients.at[quad_index(splat, SH_QUAD + quad)] = sh_gradient[quad];
    }
}
#endif
#endif
