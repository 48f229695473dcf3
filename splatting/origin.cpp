#include "splatting/origin.h"

#include <algorithm>
#include <cfloat>
#include <utility>

#include "splatting/arrays.h"

namespace trine::splatting {
namespace {

using Eigen::Vector3d;

double median_of(std::vector<double> values) {
    const auto middle = values.begin() + std::ssize(values) / 2;
    std::ranges::nth_element(values, middle);
    return *middle;
}

/// The splats' middle, if floats there are too coarse for them. It is itself a whole number and a float.
Vector3d origin_for(const Splats& splats, const std::function<Vector3d(std::size_t)>& position) {
    constexpr std::size_t sampled_splats = 1024;
    constexpr double nearest = 1024, visible_share = 0.02;  // of a splat's size
    std::array<std::vector<double>, 3> coordinates;
    std::vector<double> sizes;
    for (std::size_t i = 0; i < splats.size(); i += splats.size() / sampled_splats + 1) {
        const Vector3d point = position(i);
        if (!(point.array().abs() < FLT_MAX).all() || !splats.scales[i].allFinite()) continue;
        for (int axis = 0; axis < 3; ++axis) coordinates[axis].push_back(point[axis]);
        sizes.push_back(splats.scales[i].cwiseAbs().maxCoeff());
    }
    if (sizes.empty()) return Vector3d::Zero();
    const Vector3d middle(median_of(coordinates[0]), median_of(coordinates[1]), median_of(coordinates[2]));
    const double distance = middle.lpNorm<Eigen::Infinity>();
    if (distance < nearest || FLT_EPSILON * distance < visible_share * median_of(sizes)) return Vector3d::Zero();
    return middle.array().round().cast<float>().cast<double>();
}

}  // namespace

void set_positions(Splats& splats, const std::function<Vector3d(std::size_t)>& position) {
    const Vector3d origin = origin_for(splats, position);
    for_each_index(splats.size(), [&](std::size_t i) { splats.means[i] = (position(i) - origin).cast<float>(); });
    splats.origin = origin;
}

void move_origin(Splats& splats, const Vector3d& origin) {
    const Vector3d shift = std::exchange(splats.origin, origin) - origin;
    if (shift.isZero(0)) return;
    for (Eigen::Vector3f& mean : splats.means) mean = (mean.cast<double>() + shift).cast<float>();
}

}  // namespace trine::splatting
