// The planner's plan and samples on the device, and the stages that improve them.
#pragma once

#include "physics/control/rollouts.h"
#include "physics/control/sampling.h"
#include "trine/planner.h"

namespace trine::physics {

inline constexpr std::array<std::string_view, 3> method_names{"mppi", "cross_entropy", "predictive_sampling"};

/// Throws InputError, naming the option, if one makes no sense.
void check(const PlannerOptions& options, const trine::Model& model);

/// Saves or restores a plan.
void serialise(Plan& plan, Archive& archive);

/// The trajectories of some samples of the latest iteration, the best first.
struct SampledPaths {
    int steps = 0;
    std::vector<float> costs;
    std::vector<float> states;  ///< [sample, step, nq + nv + na], in the first model
};

class Sampler {
public:
    Sampler(const trine::Model& model, const Cost& cost, const PlannerOptions& options);

    [[nodiscard]] Rollouts& rollouts() { return rollouts_; }
    /// The plan that a first call starts from: the state's controls, held.
    void hold(const State& state, Plan& plan) const;

    /// Uploads the plan that the robot follows, and shifts it in time to start after the delay.
    void begin(const State& state, const Plan& plan);
    /// Draws `count` of the seed's samples from `first` on, and rolls them out as Rollouts::launch does.
    void try_samples(std::uint32_t seed, int first, int count, const std::function<void()>& poll = {});
    // Updates the plan from the first `tried` samples.
    void update(int tried);
    /// Waits for the device, and downloads the new plan.
    void end(Plan& plan);

    /// Later plans keep the states that their samples pass through.
    void keep_paths() { keeps_paths_ = true; }
    /// Up to `most` samples: the best, and others at even intervals through the ranking. It waits for the device.
    SampledPaths paths(int most);

private:
    Sampler(const detail::CompiledModel& model, const Cost& cost, const PlannerOptions& options);
    void run(const char* name, int stage, int teams);

    Rollouts rollouts_;
    double delay_, spacing_, start_ = 0;
    float elite_share_;
    bool keeps_paths_ = false;
    Vector resting_;
    std::vector<float> downloaded_;
    Buffer<float> plan_, old_plan_, deviations_, samples_, scores_;
    Buffer<kernel::Ranking> ranking_;
    Buffer<kernel::ControlBounds> bounds_;
    kernel::SamplingArgs args_{};
};

}  // namespace trine::physics

struct trine::detail::PlannerAccess {
    static physics::Sampler& sampler_of(Planner& planner);
    /// Saves or restores its last plan and its noise. Goals and weights are the caller's to repeat.
    static void serialise(Planner& planner, Archive& archive);
};
