// MCMC densification (Kheradmand et al. 2024): dead splats and new ones become copies of live ones, which are drawn by
// weight. The paper's weight is the opacity. Here it is the geometric mean of that and the gradient in the picture,
// which puts the copies where the error is. It has three launches, between which the host shares out the copies
// (densifier.h). A team has a chunk.
//
// Where n splats now share a place, each gets an opacity and scales with which they look as the one did:
//
//   o' = 1 - (1 - o)^(1 / n),    s' = s o / (sum over j from 1 to n of  C(n, j) (-1)^(j - 1) o'^j / sqrt(j)).
#ifndef TRINE_SPLATTING_TRAINING_RELOCATE_H
#define TRINE_SPLATTING_TRAINING_RELOCATE_H

#include "compute/dialect/wide.h"
#include "compute/kernels/hash.h"
#include "splatting/training/parameters.h"

BEGIN_KERNEL_TYPES
CONST int RELOCATE_WEIGH = 0, RELOCATE_SPLIT = 1, RELOCATE_FILL = 2;

struct ChunkPlan {
    int weight, dead;          // RELOCATE_WEIGH finds these: the sum of the live splats' weights, and how many are dead
    int first_copy, copies;    // that its splats give, in `copies`
    int first_taken, revived;  // that it takes from there: for that many dead splats, and then for new ones
    int new_size;
};
DECLARE_PTR(ChunkPlan, 4)

struct RelocateArgs {
    ParameterSet set;
    PTR(vec4) first_moments;
    PTR(vec4) second_moments;
    PTR(int) weights;      // [splat]: 0 for a dead one
    PTR(ChunkPlan) plans;  // [chunk]
    PTR(vec4) copies;      // [copy, SPLAT_QUADS]
    uint seed;
    int first_chunk;  // this rank's, among all ranks'
    int stage, unused;
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
ARGUMENTS(RelocateArgs)

CONST float WEIGHT_UNITS = 131072.0f, MAX_WEIGHT = 32768.0f;
CONST float MAX_SPLIT_OPACITY = 0.999f;  // keeps the alternating series' terms small
CONST int MAX_SERIES_TERMS = 40;

FN int weight_of(int splat) {
    float opacity = logistic(args.set.quads.at[quad_index(splat, MEAN_QUAD)].w);
    float weight = WEIGHT_UNITS * sqrt(opacity * args.set.quads.at[quad_index(splat, SCALE_QUAD)].w);
    return opacity > DEAD_OPACITY ? int(clamp(weight, 1.0f, MAX_WEIGHT)) : 0;
}

FN void weigh(int first, int size) {
    int weight = 0, dead = 0;
    FOR_ROUNDS(i, size) {
        int own = i < size ? weight_of(first + i) : 0;
        if (i < size) args.weights.at[first + i] = own;
        team_append(own, weight);
        team_append(int(i < size && own == 0), dead);
    }
    if (lane() != 0) return;
    args.plans.at[team()].weight = weight;
    args.plans.at[team()].dead = dead;
}

FN void clear_moments(int splat) {
    FOR_RANGE(quad, 0, SPLAT_QUADS) {
        args.first_moments.at[quad_index(splat, quad)] = zero_quad();
        args.second_moments.at[quad_index(splat, quad)] = zero_quad();
    }
}

FN void share_place(int splat, int n) {
    vec4 mean = args.set.quads.at[quad_index(splat, MEAN_QUAD)],
         logs = args.set.quads.at[quad_index(splat, SCALE_QUAD)];
    float opacity = min(logistic(mean.w), MAX_SPLIT_OPACITY), each = 1.0f - exp(log(1.0f - opacity) / float(n));
    float term = -1.0f, series = 0.0f;
    FOR_RANGE(j, 1, min(n, MAX_SERIES_TERMS) + 1) {
        term *= -each * float(n - j + 1) / float(j);
        series += term * inversesqrt(float(j));
    }
    each = max(each, DEAD_OPACITY);
    args.set.quads.at[quad_index(splat, MEAN_QUAD)] = vec4(vec3(mean), log(each / (1.0f - each)));
    args.set.quads.at[quad_index(splat, SCALE_QUAD)] =
        logs + vec4(vec3(log(opacity / series)), logs.w / float(n) - logs.w);
}

// Systematic resampling: how many of the chunk's copies come from the splats within that much of its weight.
FN int copies_within(int weight, ChunkPlan plan) {
    int offset = int(hash_combine(args.seed, args.first_chunk + team()) % uint(plan.weight));
    return int((int64(weight) * int64(plan.copies) + int64(offset)) / int64(plan.weight));
}

FN void split(int first, int size) {
    ChunkPlan plan = args.plans.at[team()];
    int weight = 0;
    FOR_ROUNDS(i, plan.copies > 0 ? size : 0) {
        int splat = first + i, own = i < size ? args.weights.at[splat] : 0, before = team_append(own, weight);
        int begin = copies_within(before, plan), end = copies_within(before + own, plan);
        if (begin == end) continue;
        share_place(splat, end - begin + 1);
        clear_moments(splat);
        FOR_RANGE(at, (plan.first_copy + begin) * SPLAT_QUADS, (plan.first_copy + end) * SPLAT_QUADS) {
            args.copies.at[at] = args.set.quads.at[quad_index(splat, at % SPLAT_QUADS)];
        }
    }
}

FN void fill(int first, int size) {
    ChunkPlan plan = args.plans.at[team()];
    int dead = 0;
    FOR_ROUNDS(i, plan.new_size) {
        bool is_dead = i < size && args.weights.at[first + i] == 0, is_new = i >= size && i < plan.new_size;
        int dead_before = team_append(int(is_dead), dead);
        if (!is_new && !(is_dead && dead_before < plan.revived)) continue;
        int copy = plan.first_taken + (is_new ? plan.revived + i - size : dead_before);
        clear_moments(first + i);
        FOR_RANGE(quad, 0, SPLAT_QUADS)
            args.set.quads.at[quad_index(first + i, quad)] = args.copies.at[copy * SPLAT_QUADS + quad];
    }
}

FN void run() {
    int first = team() * CHUNK, size = args.set.chunk_sizes.at[team()];
    if (args.stage == RELOCATE_WEIGH) weigh(first, size);
    if (args.stage == RELOCATE_SPLIT) split(first, size);
    if (args.stage == RELOCATE_FILL) fill(first, size);
}
#endif
#endif
