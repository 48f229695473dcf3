#include "splatting/symmetry.h"

#include <Eigen/Cholesky>
#include <cmath>
#include <numbers>

namespace trine::splatting {
namespace {

/// The real spherical harmonics, with the Condon-Shortley phase. Y(l, m) is number l^2 + l + m.
Eigen::VectorXd basis(const Eigen::Vector3d& direction) {
    const double polar = std::atan2(direction.head<2>().norm(), direction.z());
    const double azimuth = std::atan2(direction.y(), direction.x());
    Eigen::VectorXd values(max_coefficients);
    for (int l = 0; l <= Splats::highest_degree; ++l) {
        const int middle = l * l + l;
        values[middle] = std::sph_legendre(l, 0, polar);
        for (int m = 1; m <= l; ++m) {
            const double size = std::numbers::sqrt2 * std::sph_legendre(l, m, polar);
            values[middle - m] = size * std::sin(m * azimuth);
            values[middle + m] = size * std::cos(m * azimuth);
        }
    }
    return values;
}

/// Spread evenly over the sphere, on a Fibonacci spiral.
Eigen::Vector3d spiral_direction(int i, int count) {
    const double z = 1 - (2 * i + 1.0) / count, radius = std::sqrt(1 - z * z);
    const double azimuth = 2 * std::numbers::pi * std::numbers::phi * i;
    return {radius * std::cos(azimuth), radius * std::sin(azimuth), z};
}

}  // namespace

// The matrix M must give Y(d)^T M = Y(Q^T d)^T for every direction d. A rotated harmonic is a sum of those of its own
// band, so a least-squares fit over enough directions leaves no residual: it is exact.
HarmonicsMatrix harmonics_matrix(const Eigen::Matrix3d& orthogonal) {
    constexpr int samples = 2 * max_coefficients;
    Eigen::MatrixXd gram = Eigen::MatrixXd::Zero(max_coefficients, max_coefficients), cross = gram;
    for (int i = 0; i < samples; ++i) {
        const Eigen::Vector3d direction = spiral_direction(i, samples);
        const Eigen::VectorXd here = basis(direction);
        gram += here * here.transpose();
        cross += here * basis(orthogonal.transpose() * direction).transpose();
    }
    return gram.llt().solve(cross).cast<float>();
}

// An axis of rotation is a pseudovector, so it takes the mirror's determinant as well. A mirrored harmonic is itself
// or its negative, so the matrix is diagonal.
FlipSigns::FlipSigns(const Eigen::Vector3i& axes)
    : mean(axes.cast<float>()),
      rotation((mean.prod() * mean).homogeneous()),
      harmonics(harmonics_matrix(axes.cast<double>().asDiagonal()).diagonal().array().round()) {}

}  // namespace trine::splatting
