// Model-predictive control, by sampling or by iLQG. docs/control.md has the methods.
#pragma once

#include "trine/cost.h"
#include "trine/cost_function.h"
#include "trine/model.h"
#include "trine/plan.h"

namespace trine {

namespace detail {
struct PlannerAccess;
}

/// The first three update a plan from samples: to their softmin-weighted mean, to the elite samples' mean and standard
/// deviation, or to the best sample. The last takes Gauss-Newton steps, and gives feedback gains.
enum class Method { mppi, cross_entropy, predictive_sampling, ilqg };

/// A sample's cost over several models: the mean, the conditional value at risk, or the highest.
enum class Risk { mean, cvar, worst };

struct PlannerOptions {
    Method method = Method::mppi;
    int samples = 256;
    int iterations = 1;     ///< in each call, if the deadline allows
    int polish = 0;         ///< iterations of iLQG after those of sampling
    double horizon = 0.25;  ///< s
    double timestep = 0;    ///< s, of the rollouts; 0 takes the model's
    int knots = 4;
    Spline spline = Spline::linear;

    /// The standard deviation at the last knot: one for all actuators, or one each. If it is empty, it adapts.
    std::vector<float> noise;
    float least_noise_share = 0.25f;   ///< each sample scales a given noise by this to 1. Not for cross-entropy
    float horizon_annealing = 1;       ///< the factor on the noise at the first knot
    float iteration_annealing = 0.7f;  ///< the factor on the noise from each iteration to the next
    float temperature = 0;             ///< MPPI's, in units of cost; 0 adapts it
    /// Of the samples: those that cross-entropy keeps, or that adapted weights amount to. 0 chooses from their number.
    float elite_share = 0;
    std::uint64_t seed = 0;

    /// s from the state's time until the new plan takes over. Until then, rollouts follow the old one.
    double delay = 0;
    /// Each sample is rolled out in this many models, whose values are in simulation.parameters.
    int models = 1;
    Risk risk = Risk::mean;
    float cvar_share = 0.25f;  ///< the conditional value at risk is the mean of this share of the highest costs
    SimulationOptions simulation;
};

/// Sampling, rollouts, the terms' costs and the update all stay on the device. After the first call, sampling allocates
/// nothing.
class TRINE_API Planner {
public:
    Planner(const Model& model, const Cost& cost, const PlannerOptions& options = {});
    /// The function is called once in each iteration, and adds to the terms' cost. There need be no term.
    Planner(const Model& model, const Cost& cost, CostFunction function, const PlannerOptions& options);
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
    /// Discards the last plan and all that has adapted, and reseeds the noise.
    void reset();

    /// Makes this the last plan. It may have any knots and spline.
    void warm_start(const Plan& plan);
    /// The states [step, nq + nv + na] after each step of a rollout that follows the last plan, in the first model.
    [[nodiscard]] Matrix predict(const State& state);
    /// For later plans. The horizon begins after it.
    void set_delay(double seconds);

    /// These change every term with that name. A goal keeps its number of rows, and an omitted final weight is kept.
    void set_goal(std::string_view term, std::span<const float> goal);
    void set_weight(std::string_view term, float weight, std::optional<float> final_weight = {});
    /// Makes the goal any number of rows, `interval` seconds apart, of which the first is at the time `start`.
    void set_reference(std::string_view term, std::span<const float> rows, double interval, double start = 0);

    /// With the timestep and the delay that are in use.
    [[nodiscard]] const PlannerOptions& options() const;
    /// With the backend and the index filled in.
    [[nodiscard]] DeviceChoice device() const;

private:
    friend struct detail::PlannerAccess;
    struct Parts;
    std::unique_ptr<Parts> parts_;
};

}  // namespace trine
