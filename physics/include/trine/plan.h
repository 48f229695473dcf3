// The result of planning.
#pragma once

#include <limits>
#include <span>

#include "trine/simulation.h"

namespace trine {

enum class Spline { hold, linear, cubic };

/// Linear feedback about a planned trajectory:  ctrl = clamp(knot + gain (state - planned state)).
/// The difference has n = 2 nv + na numbers: that of the positions as mj_differentiatePos gives it, then qvel and act.
struct Feedback {
    Matrix states;                 ///< [knot + 1, nq + nv + na], at the knots' times and at the end
    Matrix earlier_states;         ///< those of the delay, up to one step before the first knot
    Matrix gains;                  ///< [knot * nu, n]; empty for no feedback
    std::vector<int> quaternions;  ///< the indices in qpos at which they begin, ascending
    Matrix limits;                 ///< [nu, 2]: ctrlrange
};

/// How the samples of a plan's last iteration fared. iLQG has none.
struct SampleStatistics {
    float failed_share = 0;  ///< of those that diverged, or had no finite cost
    float effective = 0;     ///< the effective sample size of the update, (sum of weights)^2 / sum of weights^2
    float temperature = 0;   ///< MPPI's, as given or as adapted
    float noise_factor = 1;  ///< by which adaptation has scaled the widest noise
    Vector term_spreads;     ///< the samples' mean absolute deviation from the best one, in each term's cost
};

/// Controls as a function of time. It is a plain value, which may be copied to the thread that drives the robot.
struct TRINE_API Plan {
    double start = 0, spacing = 0;  ///< s: it takes over at `start`, and knot k is at start - lead + k spacing
    Spline spline = Spline::linear;
    Matrix knots;       ///< [knot, nu]
    Feedback feedback;  ///< from iLQG
    double lead = 0;    ///< s by which the first knot comes before the start

    float cost = std::numeric_limits<float>::infinity();  ///< of the last iteration's best rollout
    Vector term_costs;                                    ///< of the same rollout
    int samples = 0;                                      ///< the rollouts in all iterations, with iLQG's derivatives
    Trouble trouble;                                      ///< of the best rollout
    double seconds = 0;                                   ///< the wall time of planning
    SampleStatistics statistics;

    /// The controls at a time: constant before the first knot and after the last, and else between their two knots.
    void control(double time, std::span<float> ctrl) const;
    [[nodiscard]] Vector control(double time) const;
    /// The controls at the state's time, with the feedback on its qpos, qvel and act if the plan has any then.
    void control(const State& state, std::span<float> ctrl) const;
};

}  // namespace trine
