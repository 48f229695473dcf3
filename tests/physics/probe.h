// Reads a step's intermediate results out of its arena.
#pragma once

#include "tests/support/scene.h"

namespace trine::test {

/// What the smooth dynamics of one world give.
struct SmoothDynamics {
    Eigen::Matrix3Xd positions;
    Eigen::Matrix4Xd quaternions;  ///< scalar first
    Eigen::MatrixXd inertia;       ///< rebuilt from its factor
    Eigen::VectorXd force;
};

std::vector<SmoothDynamics> probe_dynamics(const physics::Model& model, Queue& queue,
                                           const std::vector<physics::Keyframe>& states);

}  // namespace trine::test
