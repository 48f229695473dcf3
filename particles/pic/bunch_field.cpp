#include "particles/pic/bunch_field.h"

#include <Eigen/Core>

#include "particles/pic/poisson.h"

namespace trine::particles {
namespace {

using GridValues = Eigen::VectorXd;

// Beyond this, 1 / gamma^2 no longer changes the field, and would cost the potential its precision.
constexpr double least_inverse_gamma_squared = 1e-6;

class MovingCharge {
public:
    MovingCharge(const Mesh& mesh, const Point& beta) : mesh_(mesh), beta_(beta.data()) {
        bounded_beta_ = beta_ * std::min(1.0, std::sqrt(1 - least_inverse_gamma_squared) / beta_.norm());
    }

    /// With these cells, the Laplacian is this problem's operator without its mixed derivatives.
    [[nodiscard]] Point stretched_spacing() const {
        Point spacing = mesh_.spacing;
        for (int a = 0; a < 3; ++a) spacing[a] /= std::sqrt(1 - bounded_beta_[a] * bounded_beta_[a]);
        return spacing;
    }

    [[nodiscard]] GridValues electric(const GridValues& phi, int a) const {
        return on_grid([&](const Index& at) {
            if (mesh_.on_conductor(a, at)) return 0.0;
            const Index next = step(at, a, 1);
            Eigen::Vector3d gradient = (central_gradient(phi, at) + central_gradient(phi, next)) / 2;
            gradient[a] = (value(phi, next) - value(phi, at)) / mesh_.spacing[a];
            return bounded_beta_[a] * bounded_beta_.dot(gradient) - gradient[a];
        });
    }

    [[nodiscard]] GridValues magnetic(const GridValues& phi, int c) const {
        // The derivative along b of A's component a.
        const auto derivative = [&](const Index& at, int a, int b) {
            const auto potential = [&](const Index& edge) { return value(phi, edge) + value(phi, step(edge, a, 1)); };
            return beta_[a] / 2 * (potential(step(at, b, 1)) - potential(at)) / mesh_.spacing[b];
        };
        return on_grid([&](const Index& at) {
            if (mesh_.on_conductor(kernel::FIRST_MAGNETIC + c, at)) return 0.0;
            return derivative(at, (c + 2) % 3, (c + 1) % 3) - derivative(at, (c + 1) % 3, (c + 2) % 3);
        });
    }

    /// div E, off the walls.
    [[nodiscard]] GridValues charge(const GridValues& phi) const {
        GridValues sum = GridValues::Zero(phi.size());
        for (int a = 0; a < mesh_.dimensions(); ++a) {
            const GridValues e = electric(phi, a);
            sum +=
                on_grid([&](const Index& at) { return (value(e, at) - value(e, step(at, a, -1))) / mesh_.spacing[a]; });
        }
        return solvable(sum);
    }

    /// Without the charge on walls; or in a periodic box, without its mean.
    [[nodiscard]] GridValues solvable(const GridValues& rho) const {
        const double mean = std::ranges::all_of(mesh_.axes, &Axis::periodic) ? rho.mean() : 0;
        return on_grid([&](const Index& at) {
            return mesh_.on_conductor(kernel::CHARGE_COMPONENT, at) ? 0 : value(rho, at) - mean;
        });
    }

private:
    [[nodiscard]] GridValues on_grid(const auto& function) const {
        GridValues values(mesh_.points());
#pragma omp parallel for
        for (Eigen::Index i = 0; i < values.size(); ++i) values[i] = function(mesh_.unflatten(i));
        return values;
    }

    [[nodiscard]] double value(const GridValues& values, const Index& at) const {
        return values[Eigen::Index(mesh_.flatten(at))];
    }

    /// It wraps at walls too, where the potential is zero at both ends.
    [[nodiscard]] Index step(Index at, int axis, int direction) const {
        at[axis] = (at[axis] + direction + mesh_.grid.points[axis]) % mesh_.grid.points[axis];
        return at;
    }

    [[nodiscard]] Eigen::Vector3d central_gradient(const GridValues& phi, const Index& at) const {
        Eigen::Vector3d gradient = Eigen::Vector3d::Zero();
        for (int a = 0; a < mesh_.dimensions(); ++a) {
            if (beta_[a] != 0)
                gradient[a] = (value(phi, step(at, a, 1)) - value(phi, step(at, a, -1))) / (2 * mesh_.spacing[a]);
        }
        return gradient;
    }

    const Mesh& mesh_;
    Eigen::Vector3d beta_, bounded_beta_;
};

// Flexible conjugate gradients, since the preconditioner is inexact.
std::optional<GridValues> solve_potential(Queue& queue, const Mesh& mesh, const MovingCharge& moving,
                                          GridValues residual, double tolerance) {
    constexpr int max_iterations = 1000;
    constexpr double preconditioner_tolerance = 1e-4;
    PoissonSolver multigrid(queue, mesh, queue.upload(std::vector<kernel::int64>(mesh.points())),
                            moving.stretched_spacing());
    const Eigen::Index size = residual.size();
    GridValues phi = GridValues::Zero(size), direction = phi, response = phi;
    for (int iteration = 0; iteration < max_iterations; ++iteration) {
        if (residual.lpNorm<Eigen::Infinity>() <= tolerance) return phi;
        const GridValues guess = GridValues::Map(
            multigrid.potential_of({residual.data(), std::size_t(size)}, preconditioner_tolerance).data(), size);
        direction = guess - (iteration > 0 ? guess.dot(response) / direction.dot(response) : 0) * direction;
        response = moving.charge(direction);
        const double length = direction.dot(residual) / direction.dot(response);
        phi += length * direction;
        residual -= length * response;
    }
    return std::nullopt;
}

}  // namespace

bool add_bunch_field(Queue& queue, const Mesh& mesh, std::span<const double> rho, const Point& beta, double tolerance,
                     Fields& fields) {
    const MovingCharge moving(mesh, beta);
    const auto given = GridValues::Map(rho.data(), std::ssize(rho));
    const std::optional<GridValues> phi =
        solve_potential(queue, mesh, moving, moving.solvable(given), tolerance * given.lpNorm<Eigen::Infinity>());
    if (!phi) return false;
    for (int c = 0; c < kernel::COMPONENTS; ++c) {
        std::vector<double> values = fields.evolved[c].read(queue, mesh.points());
        GridValues::Map(values.data(), phi->size()) +=
            c < kernel::FIRST_MAGNETIC ? moving.electric(*phi, c) : moving.magnetic(*phi, c - kernel::FIRST_MAGNETIC);
        fields.evolved[c].write(queue, values);
    }
    return true;
}

}  // namespace trine::particles
