// The planner's plan and samples on the device, and the stages that improve them.
#pragma once

#include "physics/control/rollouts.h"
#include "physics/control/sampling.h"
#include "trine/planner.h"

namespace trine::physics {

/// Throws InputError, naming the option, if one makes no sense.
void check(const PlannerOptions& options, int nu);

class Sampler {
public:
    Sampler(const trine::Model& model, const Cost& cost, const PlannerOptions& options);

    [[nodiscard]] Rollouts& rollouts() { return rollouts_; }
    /// The plan that a first call starts from: the state's controls, held.
    void hold(const State& state, Plan& plan) const;

    /// Takes the plan that the robot follows, and moves it on to start after the delay.
    void begin(const State& state, const Plan& plan);
    void draw(std::uint32_t seed);
    void try_samples(int first, int count) { rollouts_.launch(first * args_.models, count * args_.models); }
    void update(int tried);
    /// Waits, and replaces the plan.
    void end(Plan& plan);

private:
    Sampler(const detail::CompiledModel& model, const Cost& cost, const PlannerOptions& options);
    void run(const char* name, int stage, int teams);

    Rollouts rollouts_;
    double delay_, spacing_, start_ = 0;
    float elite_share_;
    Vector resting_;
    std::vector<float> downloaded_;
    Buffer<float> plan_, old_plan_, deviations_, samples_;
    Buffer<int> ranks_, best_;
    Buffer<kernel::ControlBounds> bounds_;
    kernel::SamplingArgs args_{};
};

}  // namespace trine::physics
