// Model-predictive control of one simulated world.
#pragma once

#include <deque>

#include "engine/robots/diagnosis.h"
#include "engine/robots/frames.h"
#include "physics/worlds.h"
#include "trine/task.h"

namespace trine::engine {

/// The task's main settings, for a manifest and for `trine info`.
Json settings_of(const Task& task);

struct PlanningRecord {
    int plans = 0;
    double median_seconds = 0, longest_seconds = 0;
    int troubled = 0;  ///< plans whose best sample diverged or overflowed
};

/// Simulated time stops during planning, and each plan takes effect once the task's delay has passed.
class ControlLoop {
public:
    explicit ControlLoop(const Task& task);
    ControlLoop(const ControlLoop&) = delete;
    ControlLoop& operator=(const ControlLoop&) = delete;

    /// Plans if a period has passed, and sets the controls of the world's next step.
    void drive(physics::Worlds& world);

    /// Call it when the world returns to step 0.
    void restart();

    void serialise(Archive& archive);

    [[nodiscard]] Planner& planner() { return planner_; }
    [[nodiscard]] int plans_made() const { return int(seconds_.size()); }
    [[nodiscard]] const Plan& latest_plan() const { return plans_.back(); }

    /// The series of the latest plan's total cost, followed by each term's.
    [[nodiscard]] Series cost_series() const;
    void append_costs(std::vector<float>& values) const;

    [[nodiscard]] PlanningRecord record() const;
    [[nodiscard]] Diagnosis diagnose() const { return averages_.diagnose(); }

private:
    Task task_;
    Planner planner_;
    PlanAverages averages_{task_};
    State state_;
    std::deque<Plan> plans_;  // the plan in effect, followed by those whose delay has not passed
    std::vector<double> seconds_;
    int troubled_ = 0;
};

}  // namespace trine::engine
