// A planner's samples, as lines in space.
#pragma once

#include "engine/robots/live/robot_snapshot.h"
#include "physics/control/sampler.h"

namespace trine::engine {

/// Follows the frames that the cost names, and the robot's tips.
class PathTracer {
public:
    /// All three must outlive it.
    PathTracer(const RobotScene& scene, Planner& planner, Queue& queue);

    /// Of the latest plan.
    std::shared_ptr<const Forecasts> trace();
    [[nodiscard]] Queue& planning_queue() { return *sampler_.rollouts().queue; }

private:
    const RobotScene& scene_;
    physics::Sampler& sampler_;
    std::vector<kernel::Frame> points_;
    physics::Worlds poser_;  // a world for each step of each sample
};

}  // namespace trine::engine
