// A planner on its own thread, for a robot that does not wait. docs/control.md has the timing.
#pragma once

#include <future>

#include "trine/planner.h"

namespace trine {

struct ControllerOptions {
    double period = 0;   ///< s: the least time between the states that are planned from
    double timeout = 0;  ///< s for which a state or a plan serves; 0 takes half of the planner's horizon
    /// The controls while there is no plan to follow. By default a position servo keeps its last target, and any other
    /// actuator gets zero.
    std::vector<float> safe_control;
};

/// Whether the controls follow a plan; or else why they are the safe ones.
enum class ControlStatus { following, starting, no_states, no_plans };

struct ControllerReport {
    std::int64_t plans = 0;                               ///< that have been made
    std::int64_t late_plans = 0;                          ///< that came after their start
    double delay = 0;                                     ///< s that the next plan is allowed
    float cost = std::numeric_limits<float>::infinity();  ///< of the latest plan
    std::string error;                                    ///< why the latest attempt gave no plan; or empty
};

/// Predicts how long after its state's time a plan will arrive. It rises at once, and falls slowly.
class TRINE_API DelayEstimator {
public:
    explicit DelayEstimator(double first = 0) : delay_(first) {}

    void add(double measured);
    [[nodiscard]] double delay() const { return delay_; }

private:
    double delay_;
};

/// All times are of the robot's clock, which need not be the wall's. One thread may call `observe`, and the same or one
/// other `control`. Those two neither block nor allocate. The rest are for any thread.
class TRINE_API Controller {
public:
    /// It plans once from the robot's present state, which loads the kernels, and then starts its thread.
    Controller(Planner planner, const State& state, const ControllerOptions& options = {});
    Controller(Controller&& other) noexcept;
    Controller& operator=(Controller&& other) noexcept;
    /// Waits for the plan that is being made.
    ~Controller();

    /// The thread plans from the latest state, whenever it is free. An empty vector stands for the first state's, and
    /// force_cache is ignored.
    void observe(const State& state);
    /// Fills `ctrl`, from the plan in effect at that time, with its feedback on the latest state.
    ControlStatus control(double time, std::span<float> ctrl);

    /// Calls `change` between two plans, to set goals or weights. The result holds what it throws.
    std::future<void> update(std::function<void(Planner&)> change);
    [[nodiscard]] ControllerReport report() const;
    /// The planner's.
    [[nodiscard]] DeviceChoice device() const;

private:
    struct Parts;
    std::unique_ptr<Parts> parts_;
};

}  // namespace trine
