// The samples of a planner on the device, and the stages that improve a plan from them.
#pragma once

#include "physics/control/plan.h"
#include "physics/control/rollouts.h"
#include "physics/control/sampling.h"
#include "trine/planner.h"

namespace trine::physics {

class Sampler {
public:
    /// World w of the rollouts is model w % models of sample w / models. The arguments must outlive the sampler.
    Sampler(Rollouts& rollouts, const PlannerOptions& options);

    /// Shifts the last of the plans that the robot follows, to start after the delay from `time`, and uploads it.
    void begin(double time, PlanSequence followed);
    /// Draws `count` of an iteration's samples from `first` on, and rolls them out as Rollouts::launch does.
    void try_samples(int iteration, std::uint32_t seed, int first, int count, const std::function<void()>& poll);
    /// Updates the plan from the first `tried` samples.
    void update(int tried);
    /// Waits for the device, downloads the new plan, and adapts the noise.
    void end(Plan& plan);

    /// The logarithm of the factor on the noise, about which most samples' factors lie if the noise adapts.
    float log_factor = first_log_factor;
    static constexpr float first_log_factor = -1.5f;

private:
    [[nodiscard]] kernel::NoiseFactors noise_factors(int iteration) const;
    [[nodiscard]] int elites() const;
    void adapt_noise(float successes);
    void run(const char* name, int stage, int teams);

    Rollouts& rollouts_;
    const PlannerOptions& options_;
    double spacing_, start_ = 0, first_knot_ = 0;
    Matrix first_deviations_;                        // [knot, nu]
    std::vector<float> host_plan_, delay_controls_;  // the first with the summary
    Buffer<float> plan_, deviations_, device_delay_controls_, samples_, scores_, weights_;
    Buffer<int> best_;
    Buffer<kernel::ControlBounds> bounds_;
    kernel::SamplingArgs args_{};
};

}  // namespace trine::physics
