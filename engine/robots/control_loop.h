// A planner that drives one simulated world.
#pragma once

#include <deque>

#include "engine/robots/frames.h"
#include "physics/worlds.h"
#include "trine/task.h"

namespace trine::engine {

/// The main ones, for people to read.
Json settings_of(const Task& task);

struct PlanningRecord {
    int plans = 0;
    double median_seconds = 0, longest_seconds = 0;
    int troubled = 0;  ///< plans whose best sample diverged or overflowed
};

/// The world waits while the planner thinks, and each plan takes over once the task's delay has passed.
class ControlLoop {
public:
    explicit ControlLoop(const Task& task);

    /// Plans if a period has passed, and sets the controls of the world's next step.
    void drive(physics::Worlds& world);

    /// For a world that starts again from step 0.
    void restart();

    void serialise(Archive& archive);

    [[nodiscard]] Planner& planner() { return planner_; }
    [[nodiscard]] int plans_made() const { return int(seconds_.size()); }
    [[nodiscard]] const Plan& latest_plan() const { return plans_.back(); }

    /// The latest plan's cost, and that of each term.
    [[nodiscard]] Series cost_series() const;
    void append_costs(std::vector<float>& values) const;

    [[nodiscard]] PlanningRecord record() const;

private:
    Task task_;
    Planner planner_;
    State state_;
    std::deque<Plan> plans_;  // the one in force, and those that wait
    std::vector<double> seconds_;
    int troubled_ = 0;
};

}  // namespace trine::engine
