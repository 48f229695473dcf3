// The sampling planner's kernel: it draws control sequences before their rollouts, and updates the plan from their
// costs afterwards. docs/control.md describes the methods: MPPI, the cross-entropy method and predictive sampling.
#ifndef TRINE_PHYSICS_CONTROL_SAMPLING_H
#define TRINE_PHYSICS_CONTROL_SAMPLING_H

#include "compute/kernels/hash.h"
#include "physics/control/spline.h"
#include "physics/step/data.h"
#include "physics/tables/articulation.h"

BEGIN_KERNEL_TYPES

// What a launch does. In these three, one team handles one sample, all samples, and one number of the results.
CONST int STAGE_SAMPLE = 0, STAGE_WEIGH = 1, STAGE_UPDATE = 2;
CONST int METHOD_MPPI = 0, METHOD_CROSS_ENTROPY = 1;

// A summary follows the plan's knots, so that one download brings both. It has the best sample's cost and trouble;
CONST int SUMMARY_COST = 0, SUMMARY_DIVERGED = 1, SUMMARY_OVERFLOWED = 2, SUMMARY_UNCONVERGED = 3;
// the numbers of samples with no finite cost, and of those that were no worse than the plan; the effective sample size,
// and MPPI's temperature;
CONST int SUMMARY_FAILED = 4, SUMMARY_SUCCESSES = 5, SUMMARY_EFFECTIVE = 6, SUMMARY_TEMPERATURE = 7;
// and then the best sample's terms, and the samples' mean absolute deviations from those.
CONST int SUMMARY_TERMS = 8;

struct ControlBounds {  // of one actuator
    float low, high;    // ctrlrange
    float least_noise;  // the standard deviation under which the cross-entropy method does not go
};

// The range in which the logarithm of a sample's factor on the noise is uniform: `wide` for every WIDE_PERIOD-th
// sample.
struct NoiseFactors {
    vec2 usual, wide;
};

CONST int WIDE_PERIOD = 4;

DECLARE_PTR(ControlBounds, 4)

struct SamplingArgs {
    PTR(float) plan;                  // [knot, nu], then the summary
    PTR(float) deviations;            // [knot, nu]: standard deviations of the noise
    CONST_PTR(float) delay_controls;  // [delay step, nu]: of the plan that the robot follows during the delay
    PTR(float) samples;               // [sample, knot, nu]
    PTR(float) scores;                // [sample]: the risk measure of its costs
    PTR(float) weights;               // [sample]
    PTR(int) best;                    // the sample with the lowest score
    PTR(float) controls;              // [sample, model, step, nu]
    CONST_PTR(float) costs;           // [sample, model]
    CONST_PTR(float) term_costs;
    CONST_PTR(WorldStatus) statuses;
    CONST_PTR(ControlBounds) bounds;  // [nu]
    NoiseFactors factors;

    int stage, method, spline;
    int knots, nu, steps, models, terms;
    int tail_models;         // a score is the mean of this many of a sample's highest costs
    int tried;               // samples that have been rolled out
    int elites;              // that the cross-entropy method keeps, or that MPPI's weights amount to
    float temperature;       // or 0, to find it from `elites`
    float most_correlation;  // between consecutive knots
    float log_least_share;   // of the actuators that a sample changes
    int delay_steps;
    float knots_per_step;
    float first_place;  // the time of step 0 in the plan, in knot spacings
    uint seed;          // of this iteration
    int first_sample;   // of those to draw
    int unused;
};

END_KERNEL_TYPES

#ifdef KERNEL_BODY
#include "physics/step/spatial.h"

LARGE_ARGUMENTS(SamplingArgs)

#define SAMPLE(s, value) args.samples.at[(s)*plan_size() + (value)]
#define SUMMARY(item) args.plan.at[plan_size() + (item)]

FN int plan_size() { return args.knots * args.nu; }

FN float within_bounds(float control, int u) { return clamp(control, args.bounds.at[u].low, args.bounds.at[u].high); }

FN float to_unit(uint bits) { return abs(to_signed_unit(bits)); }

FN float log_factor_of(int s) {
    vec2 range = s % WIDE_PERIOD == 0 ? args.factors.wide : args.factors.usual;
    return range.y + to_unit(hash_combine(args.seed, s)) * (range.x - range.y);
}

FN float control_of(int s, int step, int u) {
    if (step < args.delay_steps) return args.delay_controls.at[step * args.nu + u];
    Segment at = segment_at(args.first_place + float(step) * args.knots_per_step, args.knots);
    return interpolate(args.spline, SAMPLE(s, at.a * args.nu + u), SAMPLE(s, at.b * args.nu + u),
                       SAMPLE(s, at.c * args.nu + u), SAMPLE(s, at.d * args.nu + u), at.t);
}

// Adds noise to one actuator's knots: a first-order autoregressive process of unit variance, times their deviations.
FN void draw_knots(int s, int u, float factor, float correlation) {
    uint bits = hash_combine(args.seed, s);
    float normal = 0.0f;
    FOR_STEPS(value, u, plan_size(), args.nu) {
        float kept = value == u ? 0.0f : correlation;
        normal = kept * normal + sqrt(1.0f - kept * kept) * to_standard_normal(hash_combine(bits, value));
        SAMPLE(s, value) = within_bounds(args.plan.at[value] + factor * args.deviations.at[value] * normal, u);
    }
}

// Draws sample s, and evaluates its spline at each step. Sample 0 is the plan itself. Each other one has its own factor
// on the noise, correlation between knots, and share of the actuators that it changes, of which there is at least one.
FN void draw_sample(int s) {
    uint bits = hash_combine(args.seed, s);
    float factor = s == 0 ? 0.0f : exp(log_factor_of(s));
    float correlation = args.most_correlation * to_unit(hash_combine(bits, -1));
    float share = exp(args.log_least_share * to_unit(hash_combine(bits, -2)));
    int surely_changed = int(hash_combine(bits, -3) % uint(args.nu));
    FOR_LANES(u, 0, args.nu) {
        bool changes = u == surely_changed || to_unit(hash_combine(bits, -4 - u)) <= share;
        draw_knots(s, u, changes ? factor : 0.0f, correlation);
    }
    team_sync();

    FOR_LANES(i, 0, args.steps * args.nu) {
        float control = control_of(s, i / args.nu, i % args.nu);
        for (int m = 0; m < args.models; ++m)
            args.controls.at[(s * args.models + m) * args.steps * args.nu + i] = control;
    }
}

// Whether world w's cost is among the highest `tail_models` of those that begin at `first`.
FN bool is_in_tail(int w, int first) {
    int above = 0;
    FOR_RANGE(other, first, args.tail_models < args.models ? first + args.models : first) {
        above +=
            int(args.costs.at[other] > args.costs.at[w] || (args.costs.at[other] == args.costs.at[w] && other < w));
    }
    return above < args.tail_models;
}

// The conditional value at risk over the models; or UNBOUNDED, if any diverged or has no finite cost.
FN float score_of(int s) {
    int first = s * args.models;
    float sum = 0.0f;
    FOR_RANGE(w, first, first + args.models) {
        if (!is_smaller(args.costs.at[w], UNBOUNDED) || args.statuses.at[w].diverged_at != 0) return UNBOUNDED;
        if (is_in_tail(w, first)) sum += args.costs.at[w];
    }
    return min(sum / float(args.tail_models), UNBOUNDED);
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

// The sample with the lowest score. A tie goes to the earlier one, so the plan stays unless something beats it.
FN int best_sample() {
    float lowest = nth_score(1);
    int ties = 0;
    FOR_ROUNDS(s, args.tried) {
        bool ties_lowest = s < args.tried && args.scores.at[s] == lowest;
        if (team_append(int(ties_lowest), ties) == 0 && ties_lowest) args.best.at[0] = s;
    }
    team_sync();
    return args.best.at[0];
}

// MPPI's softmin weights; or 1 for a score of up to `worst_elite`, and else 0. Returns Kish's effective sample size,
// (sum w)^2 / sum w^2.
FN float set_weights(int best, float worst_elite, float temperature) {
    float total = 0.0f, squares = 0.0f;
    FOR_LANES(s, 0, args.tried) {
        float score = args.scores.at[s];
        float weight = args.method == METHOD_MPPI ? exp((args.scores.at[best] - score) / temperature)
                                                  : float(score <= worst_elite);
        weight = s == best ? 1.0f : score < UNBOUNDED ? weight : 0.0f;
        args.weights.at[s] = weight;
        total += weight;
        squares += weight * weight;
    }
    total = team_sum(total);
    return total * total / team_sum(squares);
}

// The temperature at which the effective sample size is `elites`, by bisection on its logarithm. The size grows with
// the temperature, and the elites' range of scores gives the scale.
FN float adapted_temperature(int best, float worst_elite) {
    const int bisections = 12;
    float range = clamp(worst_elite - args.scores.at[best], TINY, 1.0f / TINY), low = -24.0f, high = 4.0f;
    FOR_RANGE(i, 0, bisections) {
        float middle = 0.5f * (low + high);
        bool enough = set_weights(best, worst_elite, range * exp(middle)) >= float(args.elites);
        low = enough ? low : middle;
        high = enough ? middle : high;
    }
    return range * exp(high);
}

// Predictive sampling has only the best sample as its elite.
FN void weigh_samples() {
    float failed = 0.0f;
    FOR_LANES(s, 0, args.tried) {
        args.scores.at[s] = score_of(s);
        failed += float(args.scores.at[s] == UNBOUNDED);
    }
    failed = team_sum(failed);
    team_sync();
    int best = best_sample(), elites = min(args.elites, args.tried - int(failed));
    float worst_elite = elites > 1 ? nth_score(elites) : -UNBOUNDED;
    bool adapts = args.method == METHOD_MPPI && args.temperature == 0.0f;
    float temperature = adapts ? adapted_temperature(best, worst_elite) : args.temperature;
    float effective = set_weights(best, worst_elite, temperature);
    if (lane() != 0) return;
    SUMMARY(SUMMARY_COST) = args.scores.at[best];
    SUMMARY(SUMMARY_FAILED) = failed;
    SUMMARY(SUMMARY_EFFECTIVE) = effective;
    SUMMARY(SUMMARY_TEMPERATURE) = temperature;
}

// Sets one knot value to the samples' weighted mean. The moments are about the best sample, to avoid cancellation.
FN void update_value(int value) {
    int u = value % args.nu;
    float centre = SAMPLE(args.best.at[0], value), total = 0.0f, first = 0.0f, second = 0.0f;
    FOR_LANES(s, 0, args.tried) {
        float weight = args.weights.at[s], offset = SAMPLE(s, value) - centre;
        total += weight;
        first += weight * offset;
        second += weight * offset * offset;
    }
    total = team_sum(total);
    float mean = team_sum(first) / total, variance = team_sum(second) / total - mean * mean;
    if (lane() != 0) return;
    args.plan.at[value] = within_bounds(centre + mean, u);
    if (args.method == METHOD_CROSS_ENTROPY)
        args.deviations.at[value] = max(sqrt(max(variance, 0.0f)), args.bounds.at[u].least_noise);
}

// The mean over a sample's models.
FN float term_cost_of(int s, int t) {
    float sum = 0.0f;
    FOR_RANGE(w, s * args.models, (s + 1) * args.models) sum += args.term_costs.at[w * args.terms + t];
    return min(sum / float(args.models), UNBOUNDED);
}

FN void summarise_term(int t) {
    float of_best = term_cost_of(args.best.at[0], t), deviation = 0.0f;
    FOR_LANES(s, 0, args.tried) deviation += args.scores.at[s] < UNBOUNDED ? abs(term_cost_of(s, t) - of_best) : 0.0f;
    deviation = team_sum(deviation) / max(float(args.tried) - SUMMARY(SUMMARY_FAILED), 1.0f);
    if (lane() != 0) return;
    SUMMARY(SUMMARY_TERMS + t) = of_best;
    SUMMARY(SUMMARY_TERMS + args.terms + t) = deviation;
}

FN void summarise_successes_and_trouble() {
    float successes = 0.0f;
    FOR_LANES(s, 1, args.tried)
        successes += float(args.scores.at[s] <= args.scores.at[0] && args.scores.at[s] < UNBOUNDED);
    successes = team_sum(successes);
    if (lane() != 0) return;
    int diverged = 0, overflowed = 0, unconverged = 0;
    FOR_RANGE(w, args.best.at[0] * args.models, (args.best.at[0] + 1) * args.models) {
        diverged |= args.statuses.at[w].diverged_at;
        overflowed |= args.statuses.at[w].overflowed_at;
        unconverged |= args.statuses.at[w].unconverged_at;
    }
    SUMMARY(SUMMARY_SUCCESSES) = successes;
    SUMMARY(SUMMARY_DIVERGED) = float(diverged != 0);
    SUMMARY(SUMMARY_OVERFLOWED) = float(overflowed != 0);
    SUMMARY(SUMMARY_UNCONVERGED) = float(unconverged != 0);
}

FN void run() {
    if (args.stage == STAGE_SAMPLE) {
        draw_sample(args.first_sample + team());
    } else if (args.stage == STAGE_WEIGH) {
        weigh_samples();
    } else if (team() < plan_size()) {
        update_value(team());
    } else if (team() < plan_size() + args.terms) {
        summarise_term(team() - plan_size());
    } else {
        summarise_successes_and_trouble();
    }
}
#endif
#endif
