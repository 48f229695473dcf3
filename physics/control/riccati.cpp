#include "physics/control/riccati.h"

#include <Eigen/Cholesky>

namespace trine::physics {
namespace {

using Eigen::MatrixXd, Eigen::VectorXd;

/// Minimises  u' hessian u / 2 + (gradient + coupling dx)' u  within limits that contain zero, by projected Newton
/// steps at dx = 0. A control that presses on its limit is left out of a step, by a row of the identity.
std::optional<ControlLaw> solve_box_qp(const MatrixXd& hessian, const VectorXd& gradient, const MatrixXd& coupling,
                                       const VectorXd& low, const VectorXd& high) {
    constexpr int most_iterations = 20, most_halvings = 20;
    constexpr double least_progress = 1e-8;
    const auto value_at = [&](const VectorXd& u) { return u.dot(gradient + hessian * u / 2); };
    VectorXd u = VectorXd::Zero(gradient.size()), is_free;
    Eigen::LLT<MatrixXd> factor;
    for (int iteration = 0; iteration < most_iterations; ++iteration) {
        const VectorXd slope = gradient + hessian * u;
        is_free = ((u.array() > low.array() || slope.array() < 0) && (u.array() < high.array() || slope.array() > 0))
                      .cast<double>();
        const auto is_pressed = (1 - is_free.array()).matrix();
        factor.compute(is_free.asDiagonal() * hessian * is_free.asDiagonal() + MatrixXd(is_pressed.asDiagonal()));
        if (factor.info() != Eigen::Success) return std::nullopt;

        const VectorXd direction = -factor.solve(is_free.cwiseProduct(slope));
        const double before = value_at(u);
        for (int halvings = 0; halvings < most_halvings; ++halvings) {
            const VectorXd tried = (u + std::ldexp(1.0, -halvings) * direction).cwiseMax(low).cwiseMin(high);
            if (value_at(tried) >= before) continue;
            u = tried;
            break;
        }
        if (before - value_at(u) <= least_progress * -before) break;
    }
    return ControlLaw{u, -factor.solve(is_free.asDiagonal() * coupling)};
}

}  // namespace

// With the value function V of the next step, and F = dynamics:
//
//     Q_z = gradient + F' V_x,      Q_zz = hessian + F' V_xx F.
//
// The law gives z = G dx + (0, feedforward), with G = (I, gain). Substituting it gives this step's V.
std::optional<std::vector<ControlLaw>> solve_riccati(const std::vector<LinearQuadraticStep>& steps,
                                                     const VectorXd& damping) {
    const Eigen::Index nu = damping.size(), n = steps.back().gradient.size() - nu;
    VectorXd v_x = steps.back().gradient.head(n);
    MatrixXd v_xx = steps.back().hessian.topLeftCorner(n, n);
    std::vector<ControlLaw> laws(steps.size() - 1);
    for (std::size_t k = laws.size(); k-- > 0;) {
        const LinearQuadraticStep& step = steps[k];
        const VectorXd q_z = step.gradient + step.dynamics.transpose() * v_x;
        const MatrixXd q_zz = step.hessian + step.dynamics.transpose() * v_xx * step.dynamics;
        if (!q_z.allFinite() || !q_zz.allFinite()) return std::nullopt;
        const std::optional<ControlLaw> law =
            solve_box_qp(q_zz.bottomRightCorner(nu, nu) + MatrixXd(damping.asDiagonal()), q_z.tail(nu),
                         q_zz.bottomLeftCorner(nu, n), step.low, step.high);
        if (!law) return std::nullopt;
        laws[k] = *law;

        MatrixXd g(n + nu, n);
        g << MatrixXd::Identity(n, n), law->gain;
        v_x = g.transpose() * (q_z + q_zz.rightCols(nu) * law->feedforward);
        const MatrixXd product = g.transpose() * q_zz * g;
        v_xx = (product + product.transpose()) / 2;
    }
    return laws;
}

}  // namespace trine::physics
