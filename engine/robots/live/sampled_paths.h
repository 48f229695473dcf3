// The planner's sampled trajectories, as lines in the scene.
#pragma once

#include "engine/robots/live/robot_snapshot.h"
#include "physics/control/sampler.h"

namespace trine::engine {

/// Traces the frames that the cost names, and the robot's leaf bodies.
class PathTracer {
public:
    /// The arguments must outlive it.
    PathTracer(const RobotScene& scene, Planner& planner, Queue& queue);

    /// The paths of the latest plan's samples.
    std::shared_ptr<const PlannerPaths> trace();
    [[nodiscard]] Queue& planning_queue() { return *sampler_.rollouts().queue; }

private:
    const RobotScene& scene_;
    physics::Sampler& sampler_;
    std::vector<kernel::Frame> points_;
    physics::Worlds kinematics_;  // runs forward kinematics, with one world for each step of each sample
};

}  // namespace trine::engine
