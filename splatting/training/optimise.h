// One step of the optimiser, fused with the projection's backward pass so that no gradient is stored. A team has a
// chunk.
//
// Beside the photos' loss it minimises penalties in proportion to each splat's opacity and scales. It then adds the
// noise of MCMC densification (Kheradmand et al. 2024) to a nearly transparent splat's mean:
//
//   noise_rate logistic(100 (DEAD_OPACITY - opacity)) covariance (a standard normal vector),
//
// but no more than a part of its own size, or a large splat would be thrown across the scene.
//
// The harmonics are four fifths of the memory traffic, so they are stepped only in splats that a view saw.
#ifndef TRINE_SPLATTING_TRAINING_OPTIMISE_H
#define TRINE_SPLATTING_TRAINING_OPTIMISE_H

#include "compute/kernels/hash.h"
#include "splatting/training/adam.h"
#include "splatting/training/project_backward.h"

BEGIN_KERNEL_TYPES
struct LearningRates {
    float mean, opacity, rotation, scale, colour, harmonics;
};

struct OptimiseArgs {
    ParameterSet set;
    ViewRecords views;
    PTR(vec4) first_moments;
    PTR(vec4) second_moments;
    AdamStep adam;
    LearningRates rates;
    float opacity_penalty, scale_penalty, noise_rate;
    uint seed;        // of this step
    int first_splat;  // this rank's, among all ranks'
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
LARGE_ARGUMENTS(OptimiseArgs)

CONST float NOISE_SHARPNESS = 100.0f, MAX_NOISY_OPACITY = 0.2f;
CONST float MAX_NOISE = 0.3f;  // in standard deviations of the splat, before the logistic factor
CONST float GRADIENT_SMOOTHING = 0.1f;

// Returns the quad's new value, and leaves storing it to the caller.
FN vec4 stepped(int splat, int quad, vec4 rates, vec4 g) {
    int at = quad_index(splat, quad);
    vec4 x = args.set.quads.at[at], m = args.first_moments.at[at], v = args.second_moments.at[at];
    vec4 change = adam_change(args.adam, rates, g, m, v);
    args.first_moments.at[at] = m;
    args.second_moments.at[at] = v;
    return x + change;
}

FN vec3 noise_of(int splat, Geometry g) {
    if (g.opacity > MAX_NOISY_OPACITY) return vec3(0.0f);
    uint key = hash_combine(args.seed, args.first_splat + splat);
    vec3 normal = vec3(to_standard_normal(hash_combine(key, 0)), to_standard_normal(hash_combine(key, 1)),
                       to_standard_normal(hash_combine(key, 2)));
    float gate = logistic(NOISE_SHARPNESS * (DEAD_OPACITY - g.opacity));
    return gate *
           rotate(unit_quaternion(g.rotation), min(args.noise_rate * g.scales, vec3(MAX_NOISE)) * g.scales * normal);
}

FN void step_geometry(int splat, Geometry g) {
    LearningRates r = args.rates;
    float of_logit = (gradient.opacity + args.opacity_penalty) * g.opacity * (1.0f - g.opacity);
    vec3 of_logs = (gradient.scales + vec3(args.scale_penalty)) * g.scales;
    vec4 mean = stepped(splat, MEAN_QUAD, vec4(vec3(r.mean), r.opacity), vec4(gradient.mean, of_logit));
    vec4 rotation = stepped(splat, ROTATION_QUAD, vec4(vec3(r.rotation), r.rotation), gradient.rotation);
    vec4 logs = stepped(splat, SCALE_QUAD, vec4(vec3(r.scale), 0.0f), vec4(of_logs, 0.0f));
    if (centre_gradient > 0.0f) logs.w += GRADIENT_SMOOTHING * (centre_gradient - logs.w);
    args.set.quads.at[quad_index(splat, MEAN_QUAD)] = mean + vec4(noise_of(splat, g), 0.0f);
    args.set.quads.at[quad_index(splat, ROTATION_QUAD)] = rotation;
    args.set.quads.at[quad_index(splat, SCALE_QUAD)] = logs;
}

FN void step_harmonics(int splat) {
    LearningRates r = args.rates;
    UNROLL for (int i = 0; i < SH_QUADS; ++i) {
        if (i % CHANNEL_QUADS >= channel_quads(args.set.degree)) continue;
        vec4 rates = vec4(i % CHANNEL_QUADS == 0 ? r.colour : r.harmonics, r.harmonics, r.harmonics, r.harmonics);
        args.set.quads.at[quad_index(splat, SH_QUAD + i)] = stepped(splat, SH_QUAD + i, rates, sh_gradient[i]);
    }
}

FN void run() {
    FOR_LANES(splat, team() * CHUNK, team() * CHUNK + args.set.chunk_sizes.at[team()]) {
        Geometry g = load_geometry(args.set, splat);
        if (project_backward(args.set, args.views, splat, g)) step_harmonics(splat);
        step_geometry(splat, g);
    }
}
#endif
#endif
