// The planner's sampled trajectories, as lines in the scene.
#pragma once

#include "engine/robots/live/robot_snapshot.h"
#include "physics/control/planner_access.h"
#include "physics/worlds.h"

namespace trine::engine {

/// Traces the frames that the cost names, and the robot's leaf bodies.
class PathTracer {
public:
    /// The arguments must outlive it.
    PathTracer(const RobotScene& scene, Planner& planner, Queue& queue);

    /// The paths of the latest plan's samples.
    std::shared_ptr<const PlannerPaths> trace();
    [[nodiscard]] Queue& planning_queue() { return detail::PlannerAccess::queue_of(planner_); }

private:
    const RobotScene& scene_;
    Planner& planner_;
    std::vector<kernel::Frame> points_;
    physics::Worlds kinematics_;  // runs forward kinematics, with one world for each step of each sample
};

}  // namespace trine::engine
