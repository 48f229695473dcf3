// The backward pass of iLQG, with limits on the controls (Tassa, Mansard and Todorov 2014).
#pragma once

#include <Eigen/Core>
#include <optional>
#include <vector>

namespace trine::physics {

/// One step about a trajectory, in z = (dx, du): the next dx is `dynamics` z, and the cost is
/// gradient' z + z' hessian z / 2. The last of a problem has only a cost, of dx.
struct LinearQuadraticStep {
    Eigen::MatrixXd dynamics, hessian;
    Eigen::VectorXd gradient;
    Eigen::VectorXd low, high;  ///< the limits of du
};

/// du = feedforward + gain dx. A control at its limit has no gain.
struct ControlLaw {
    Eigen::VectorXd feedforward;
    Eigen::MatrixXd gain;
};

/// The best law for each step but the last, with `damping` added to the diagonal of each Hessian in du.
/// Nothing if a Hessian is not positive definite.
std::optional<std::vector<ControlLaw>> solve_riccati(const std::vector<LinearQuadraticStep>& steps,
                                                     const Eigen::VectorXd& damping);

}  // namespace trine::physics
