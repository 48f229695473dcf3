// The sampling planner's kernel: it draws control sequences before their rollouts, and updates the plan from their
// costs afterwards. docs/control.md describes the methods: MPPI, the cross-entropy method and predictive sampling.
#ifndef TRINE_PHYSICS_CONTROL_SAMPLING_H
#define TRINE_PHYSICS_CONTROL_SAMPLING_H

#include "compute/kernels/hash.h"
#include "physics/control/spline.h"
#include "physics/step/data.h"
#include "physics/tables/articulation.h"

BEGIN_KERNEL_TYPES

// What a launch does. In these four, one team handles the whole plan, one sample, all samples, and one knot value (or
// the summary).
CONST int STAGE_SHIFT = 0, STAGE_SAMPLE = 1, STAGE_RANK = 2, STAGE_UPDATE = 3;
CONST int METHOD_MPPI = 0, METHOD_CROSS_ENTROPY = 1;

// The summary of the best sample follows the plan's knots, so that one download brings both.
CONST int SUMMARY_COST = 0, SUMMARY_DIVERGED = 1, SUMMARY_OVERFLOWED = 2, SUMMARY_UNCONVERGED = 3, SUMMARY_TERMS = 4;

struct ControlBounds {  // of one actuator
    float low, high;    // ctrlrange
    float noise;        // the standard deviation of the sampling noise
};

struct Ranking {
    int best;           // the sample with the lowest score
    float worst_elite;  // the highest score among the elites
};

DECLARE_PTR(ControlBounds, 4)
DECLARE_PTR(Ranking, 4)

struct SamplingArgs {
    PTR(float) plan;            // [knot, nu], then the summary
    CONST_PTR(float) old_plan;  // [knot, nu]: the plan that the robot follows during the delay
    PTR(float) deviations;      // [knot, nu]: standard deviations of the noise
    PTR(float) samples;         // [sample, knot, nu]
    PTR(float) scores;          // [sample]: its cost, averaged over the models
    PTR(Ranking) ranking;       // just one
    PTR(float) controls;        // [sample, model, step, nu]
    CONST_PTR(float) costs;     // [sample, model]
    CONST_PTR(float) term_costs;
    CONST_PTR(WorldStatus) statuses;
    CONST_PTR(ControlBounds) bounds;  // [nu]

    int stage, method, spline;
    int knots, nu, steps, models, terms;
    int tried;  // samples that have been rolled out
    int elites;
    float temperature, least_noise_share;
    int delay_steps;  // that follow the old plan
    float knots_per_step;
    float first_place;  // the time of step 0 in the plan, in knot spacings
    float shift;        // from the old plan's start to the new one's, in knot spacings
    uint seed;          // of this iteration
    int first_sample;   // of those to draw
};

END_KERNEL_TYPES

#ifdef KERNEL_BODY
LARGE_ARGUMENTS(SamplingArgs)

#define SAMPLE(s, value) args.samples.at[(s)*plan_size() + (value)]
#define KNOTS_AROUND(array, first, segment)                                           \
    array.at[(first) + segment.a * args.nu], array.at[(first) + segment.b * args.nu], \
        array.at[(first) + segment.c * args.nu], array.at[(first) + segment.d * args.nu], segment.t

FN int plan_size() { return args.knots * args.nu; }

FN float within_bounds(float control, int u) { return clamp(control, args.bounds.at[u].low, args.bounds.at[u].high); }

FN float old_control(int spline, float place, int u) {
    Segment segment = segment_at(place + args.shift, args.knots);
    return within_bounds(interpolate(spline, KNOTS_AROUND(args.old_plan, u, segment)), u);
}

// The warm start: the old plan, resampled at the new knots' times. A zero-order hold is resampled linearly, or a shift
// of less than a knot would never change it.
FN void shift_plan() {
    FOR_LANES(value, 0, plan_size()) {
        int knot = value / args.nu, u = value % args.nu;
        args.plan.at[value] = old_control(max(args.spline, SPLINE_LINEAR), float(knot), u);
        args.deviations.at[value] = args.bounds.at[u].noise;
    }
}

// Draws sample s, and evaluates its spline at each step. Sample 0 is the plan itself. Each other sample scales the
// noise by a factor that is log-uniform between least_noise_share and 1.
FN void draw_sample(int s) {
    uint bits = hash_combine(args.seed, s);
    float share = s == 0 ? 0.0f : exp(abs(to_signed_unit(bits)) * log(args.least_noise_share));
    FOR_LANES(value, 0, plan_size()) {
        float noise = share * args.deviations.at[value] * to_standard_normal(hash_combine(bits, value));
        SAMPLE(s, value) = within_bounds(args.plan.at[value] + noise, value % args.nu);
    }
    team_sync();

    FOR_LANES(i, 0, args.steps * args.nu) {
        int step = i / args.nu, u = i % args.nu;
        float place = args.first_place + float(step) * args.knots_per_step;
        Segment segment = segment_at(place, args.knots);
        float control = step < args.delay_steps
                            ? old_control(args.spline, place, u)
                            : interpolate(args.spline, KNOTS_AROUND(args.samples, s * plan_size() + u, segment));
        for (int m = 0; m < args.models; ++m)
            args.controls.at[(s * args.models + m) * args.steps * args.nu + i] = control;
    }
}

// The mean over the models; or UNBOUNDED, if any diverged.
FN float score_of(int s) {
    float sum = 0.0f;
    for (int m = 0; m < args.models; ++m) sum += args.costs.at[s * args.models + m];
    return sum < UNBOUNDED ? sum / float(args.models) : UNBOUNDED;
}

// Turns a float's bits into an int that is ordered as the floats are, and back.
FN int ordered(int bits) { return bits < 0 ? bits ^ 0x7fffffff : bits; }

// The n-th lowest score, counted from 1, by bisection on its bits.
FN float nth_score(int n) {
    int low = ordered(floatBitsToInt(-UNBOUNDED)), high = ordered(floatBitsToInt(UNBOUNDED));
    while (low < high) {
        int middle = (low >> 1) + (high >> 1) + (low & high & 1);
        float reached = 0.0f;
        FOR_LANES(s, 0, args.tried) reached += float(ordered(floatBitsToInt(args.scores.at[s])) <= middle);
        bool enough = int(team_sum(reached)) >= n;
        low = enough ? low : middle + 1;
        high = enough ? middle : high;
    }
    return intBitsToFloat(ordered(low));
}

// A tie goes to the earlier sample, so the plan stays unless something beats it.
FN void rank_samples() {
    FOR_LANES(s, 0, args.tried) args.scores.at[s] = score_of(s);
    team_sync();
    float lowest = nth_score(1), worst_elite = args.elites > 1 ? nth_score(args.elites) : -UNBOUNDED;
    int ties = 0;
    FOR_ROUNDS(s, args.tried) {
        bool ties_lowest = s < args.tried && args.scores.at[s] == lowest;
        Ranking ranking = {s, worst_elite};
        if (team_append(int(ties_lowest), ties) == 0 && ties_lowest) args.ranking.at[0] = ranking;
    }
}

// MPPI's softmin weight; or 1 for an elite and else 0. Predictive sampling has only the best sample as its elite.
FN float weight_of(int s, Ranking ranking) {
    float score = args.scores.at[s];
    if (s == ranking.best) return 1.0f;
    if (score == UNBOUNDED) return 0.0f;
    if (args.method != METHOD_MPPI) return float(score <= ranking.worst_elite);
    return exp((args.scores.at[ranking.best] - score) / args.temperature);
}

CONST float MIN_DEVIATION = 0.1f;  // as a fraction of the noise, so that the cross-entropy method keeps exploring

// Sets one knot value to the samples' weighted mean. The moments are about the best sample, to avoid cancellation.
FN void update_value(int value) {
    Ranking ranking = args.ranking.at[0];
    int u = value % args.nu;
    float centre = SAMPLE(ranking.best, value), total = 0.0f, first = 0.0f, second = 0.0f;
    FOR_LANES(s, 0, args.tried) {
        float weight = weight_of(s, ranking), offset = SAMPLE(s, value) - centre;
        total += weight;
        first += weight * offset;
        second += weight * offset * offset;
    }
    total = team_sum(total);
    float mean = team_sum(first) / total, variance = team_sum(second) / total - mean * mean;
    if (lane() != 0) return;
    args.plan.at[value] = within_bounds(centre + mean, u);
    if (args.method == METHOD_CROSS_ENTROPY) {
        args.deviations.at[value] = max(sqrt(max(variance, 0.0f)), MIN_DEVIATION * args.bounds.at[u].noise);
    }
}

// The mean over the best sample's models.
FN float summary_item(int item) {
    int best = args.ranking.at[0].best;
    float sum = 0.0f;
    for (int w = best * args.models; w < (best + 1) * args.models; ++w) {
        if (item == SUMMARY_DIVERGED) sum += float(args.statuses.at[w].diverged_at != 0);
        if (item == SUMMARY_OVERFLOWED) sum += float(args.statuses.at[w].overflowed_at != 0);
        if (item == SUMMARY_UNCONVERGED) sum += float(args.statuses.at[w].unconverged_at != 0);
        if (item >= SUMMARY_TERMS) sum += args.term_costs.at[w * args.terms + item - SUMMARY_TERMS];
    }
    return item == SUMMARY_COST ? args.scores.at[best] : sum / float(args.models);
}

FN void run() {
    if (args.stage == STAGE_SHIFT) {
        shift_plan();
    } else if (args.stage == STAGE_SAMPLE) {
        draw_sample(args.first_sample + team());
    } else if (args.stage == STAGE_RANK) {
        rank_samples();
    } else if (team() < plan_size()) {
        update_value(team());
    } else {
        FOR_LANES(item, 0, SUMMARY_TERMS + args.terms) args.plan.at[plan_size() + item] = summary_item(item);
    }
}
#endif
#endif
