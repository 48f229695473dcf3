// A task's goals as handles in the scene, which can be dragged.
#pragma once

#include "engine/robots/live/robot_snapshot.h"

namespace trine::engine {

/// Every component of the term's goal, even if the file gives one number or none. Empty for a goal that varies with
/// time.
std::vector<float> expanded_goal(const RobotScene& scene, const Term& term);

struct GoalHandle {
    Eigen::Vector3f from;   ///< the current position of the term's frame
    Eigen::Vector3f point;  ///< the goal position; for a velocity, where the frame would be after a short time
    /// For an orientation: the goal, and the current one.
    std::optional<std::array<Eigen::Quaternionf, 2>> rotations;
    /// The goal if the handle is dragged to a point, or turned about the world's axes.
    std::function<std::vector<float>(const Eigen::Vector3f& point, const Eigen::Quaternionf& turn)> goal_for;
    bool is_partial = false;  ///< whether it moves along only some axes
};

/// For a position, a velocity, an orientation, or the position of one sliding joint. A threshold has none.
std::optional<GoalHandle> handle_of(const RobotScene& scene, const Term& term, const std::vector<float>& goal,
                                    const RobotSnapshot& snapshot);

}  // namespace trine::engine
