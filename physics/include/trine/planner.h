// Model-predictive control by sampling. docs/control.md has the methods.
#pragma once

#include <functional>
#include <limits>
#include <span>

#include "trine/cost.h"
#include "trine/model.h"

namespace trine {

namespace detail {
struct PlannerAccess;
}

/// The update from samples to the next plan: their softmin-weighted mean, the elite samples' mean and standard
/// deviation, or the best sample.
enum class Method { mppi, cross_entropy, predictive_sampling };

enum class Spline { hold, linear, cubic };

struct PlannerOptions {
    Method method = Method::mppi;
    int samples = 256;
    int iterations = 1;     ///< in each call, if the deadline allows
    double horizon = 0.25;  ///< s
    double timestep = 0;    ///< s, of the rollouts; 0 takes the model's
    int knots = 4;
    Spline spline = Spline::linear;

    std::vector<float> noise{0.2f};   ///< the standard deviation at a knot: one for all actuators, or one each
    float least_noise_share = 0.25f;  ///< each sample scales it by this to 1. Cross-entropy adapts it instead
    float temperature = 0.01f;        ///< MPPI's, in units of cost
    float elite_share = 0.05f;        ///< the fraction of samples that cross-entropy keeps
    std::uint64_t seed = 0;

    /// s from the state's time until the new plan takes over. Until then, rollouts follow the old one.
    double delay = 0;
    /// A sample's cost is its mean over this many models, whose values are in simulation.parameters.
    int models = 1;
    SimulationOptions simulation;
};

/// Controls as a function of time. It is a plain value, which may be copied to the thread that drives the robot.
struct TRINE_API Plan {
    double start = 0, spacing = 0;  ///< s: knot k is at start + k spacing
    Spline spline = Spline::linear;
    Matrix knots;  ///< [knot, nu]

    float cost = std::numeric_limits<float>::infinity();  ///< of the last iteration's best sample
    Vector term_costs;                                    ///< of the same sample
    int samples = 0;                                      ///< the number tried, in all iterations
    Trouble trouble;                                      ///< of the best sample
    double seconds = 0;                                   ///< the wall time of planning

    /// The controls at a time: constant before the first knot and after the last, and else between their two knots.
    void control(double time, std::span<float> ctrl) const;
    [[nodiscard]] Vector control(double time) const;
};

/// Sampling, rollouts, costs and the update all stay on the device. After the first call it allocates nothing.
class TRINE_API Planner {
public:
    Planner(const Model& model, const Cost& cost, const PlannerOptions& options = {});
    Planner(Planner&& other) noexcept;
    Planner& operator=(Planner&& other) noexcept;
    ~Planner();

    /// Improves the last plan, shifted to the state's time. The first plan starts from the state's ctrl.
    ///
    /// With a deadline, in seconds from now, samples are tried in waves, each of which fills the device. The first
    /// wave always runs, and a later one only if it should end in time. The result is valid until the next call.
    const Plan& plan(const State& state, double deadline = std::numeric_limits<double>::infinity());
    /// For a call that may need to be interrupted, with the same results. It calls `poll` between launches, which it
    /// keeps to about 50 ms. If that throws, so does this, and the next call starts from the last plan that was
    /// finished.
    const Plan& plan(const State& state, double deadline, const std::function<void()>& poll);
    /// Discards the last plan, and reseeds the noise.
    void reset();

    /// These change every term with that name. A goal keeps its number of rows, and an omitted final weight is kept.
    void set_goal(std::string_view term, std::span<const float> goal);
    void set_weight(std::string_view term, float weight, std::optional<float> final_weight = {});

    /// With the backend and the index filled in.
    [[nodiscard]] DeviceChoice device() const;

private:
    friend struct detail::PlannerAccess;
    struct Parts;
    std::unique_ptr<Parts> parts_;
};

}  // namespace trine
