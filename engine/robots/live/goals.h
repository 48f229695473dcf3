// The goals of a task as things in space, which can be dragged.
#pragma once

#include "engine/robots/live/robot_snapshot.h"

namespace trine::engine {

/// All its numbers, even if the term gives one for all, or none. Empty if it changes with time.
std::vector<float> whole_goal(const RobotScene& scene, const Term& term);

struct GoalHandle {
    Eigen::Vector3f from;   ///< where the thing is that the term is of
    Eigen::Vector3f point;  ///< where it should be; or for a velocity, where that would take it in a moment
    /// For an orientation: the goal's, and the present one.
    std::optional<std::array<Eigen::Quaternionf, 2>> rotations;
    /// The goal if the handle is dragged to a point, or turned about the world's axes.
    std::function<std::vector<float>(const Eigen::Vector3f& point, const Eigen::Quaternionf& turn)> goal_for;
    bool is_partial = false;  ///< it moves along some axes only
};

/// For a position, a velocity, an orientation, or the position of one sliding joint. A threshold has none.
std::optional<GoalHandle> handle_of(const RobotScene& scene, const Term& term, const std::vector<float>& goal,
                                    const RobotMoment& moment);

}  // namespace trine::engine
