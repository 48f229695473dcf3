#include "splatting/budget/cluster.h"

#include <Eigen/Eigenvalues>
#include <bit>

#include "compute/dialect/half.h"
#include "splatting/arrays.h"
#include "splatting/render/packed_splats.h"

namespace trine::splatting {
namespace {

using Eigen::Matrix3d, Eigen::Matrix3f, Eigen::Vector3d, Eigen::Vector3f;

constexpr float min_weight = 1e-4f;  // pixels, for a splat that no view saw
// A fraction of the total variance that is added along each axis, so that a flat splat is still near to others that are
// off its plane.
constexpr float roundness = 0.03f;
constexpr float colour_weight = 0.5f, history_weight = 30;
// A dropped splat adds its mass only in proportion to its contribution, or hidden layers would swell the surface above
// them. One that contributes this many times less for its mass than the kept splat still counts in full.
constexpr float slack = 2;
constexpr float max_swelling = 4;  // of the area

/// In proportion to the ellipsoid's projected area, as a root mean square over all directions.
float area_of(const Matrix3f& covariance) {
    const Matrix3d c = covariance.cast<double>();
    return float(std::sqrt(std::max(0.0, c.trace() * c.trace() - c.squaredNorm())));
}

struct Ellipsoid {
    Eigen::Quaterniond rotation;
    Vector3d scales;
};

/// By eigendecomposition. Of the 24 ways to order and sign the axes, this takes the one with the least rotation.
Ellipsoid ellipsoid_of(const Matrix3d& covariance) {
    Eigen::SelfAdjointEigenSolver<Matrix3d> solver;
    const Matrix3d& found = solver.computeDirect(covariance).eigenvectors();
    std::array order{0, 1, 2}, best = order;
    const auto alignment = [&](const std::array<int, 3>& columns) {
        return found(Eigen::all, columns).cwiseAbs().trace();
    };
    while (std::ranges::next_permutation(order).found) {
        if (alignment(order) > alignment(best)) best = order;
    }
    Matrix3d axes = found(Eigen::all, best);
    for (int k = 0; k < 2; ++k) axes.col(k) *= std::copysign(1.0, axes(k, k));
    axes.col(2) = axes.col(0).cross(axes.col(1));
    return {Eigen::Quaterniond(axes), solver.eigenvalues()(best).cwiseMax(0).cwiseSqrt()};
}

}  // namespace

Cluster::Cluster(const Splats& splats, std::size_t i, float pixels, const OpacityHistory& when)
    : mean(splats.means[i]),
      colour(harmonics_of(splats, i)[0]),
      weight(pixels + min_weight),
      opacity(splats.opacities[i]),
      history(when) {
    const Matrix3f axes = splats.rotations[i].matrix() * splats.scales[i].asDiagonal();
    covariance = axes * axes.transpose();
    mass = opacity * area_of(covariance);
}

float Cluster::dissimilarity(const Cluster& other) const {
    const Matrix3f both = covariance + other.covariance;
    const Vector3f gap = other.mean - mean;
    const Matrix3f shape = both / both.trace() + roundness * Matrix3f::Identity();
    int history_gap = 0;
    for (std::size_t k = 0; k < history.size(); ++k)
        history_gap = std::max(history_gap, std::abs(history[k] - other.history[k]));
    return history_weight * float(history_gap * history_gap) / (255 * 255) +
           gap.dot(shape.inverse() * gap) / both.trace() + colour_weight * (other.colour - colour).squaredNorm();
}

void Cluster::merge(const Cluster& other) {
    const float share = other.weight / (weight + other.weight);
    const Vector3f gap = other.mean - mean;
    covariance += share * (other.covariance - covariance + (1 - share) * gap * gap.transpose());
    mean += share * gap;
    colour += share * (other.colour - colour);
    opacity += share * (other.opacity - opacity);
    mass += std::min(other.mass, slack * mass * other.weight / weight);
    weight += other.weight;
}

kernel::PackedMergeDelta Cluster::delta(const Splats& splats, std::size_t i, const std::array<float, 2>& ramp) const {
    const Matrix3d axes = splats.rotations[i].cast<double>().normalized().matrix();
    const Vector3d scales = splats.scales[i].cast<double>();
    // The moments alone would leave gaps. The mass is kept by more opacity, and once that is 1, by more area.
    const float density = mass / area_of(covariance), swelling = std::clamp(density, 1.0f, max_swelling);
    const Ellipsoid whole = ellipsoid_of(swelling * axes.transpose() * covariance.cast<double>() * axes);

    Eigen::Vector<double, 16> values;  // in the order of kernel::PackedMergeDelta
    values << axes.transpose() * (mean - splats.means[i]).cast<double>() / scales.maxCoeff(),
        (whole.scales - scales) / scales.maxCoeff(), whole.rotation.vec() / whole.rotation.w(),
        (colour - harmonics_of(splats, i)[0]).cast<double>(),
        std::min(std::max(opacity, density), 1.0f) / splats.opacities[i] - 1, 0, ramp[0], ramp[1];

    std::array<std::uint16_t, 16> halves{};
    if ((values.array().abs() < kernel::LARGEST_HALF).all())
        std::ranges::transform(values, halves.begin(), [](double x) { return kernel::half::encode(float(x)); });
    return std::bit_cast<kernel::PackedMergeDelta>(halves);
}

}  // namespace trine::splatting
