// The part of a planner's cost that the caller computes.
#pragma once

#include "physics/control/rollouts.h"
#include "trine/cost_function.h"

namespace trine::physics {

class FunctionCost {
public:
    /// The rollouts must outlive it, and record their states and sensors.
    FunctionCost(CostFunction function, Rollouts& rollouts);

    /// Waits for the first `count` rollouts, which began at `time`, and adds to their costs.
    void add(int count, double time);

private:
    CostFunction function_;
    Rollouts& rollouts_;
    std::shared_ptr<detail::TrajectoryArrays> arrays_;  // reused, unless the caller has kept them
    std::vector<float> costs_, totals_;
};

}  // namespace trine::physics
