#include "physics/bounds.h"

#include "physics/eigen.h"

namespace trine::physics {
namespace {

using namespace kernel;

Eigen::AlignedBox3d extent_along(const Eigen::Quaterniond& axes, std::span<const Bound> parts) {
    Eigen::AlignedBox3d box;
    for (const Bound& part : parts) {
        const Eigen::Vector3d centre = axes.conjugate() * to_eigen(part.pos);
        const Eigen::Matrix3d spread = (axes.conjugate() * to_eigen(part.quat)).toRotationMatrix().cwiseAbs();
        const Eigen::Vector3d reach = (spread * to_eigen(part.size)).cwiseMin(part.radius);
        box.extend(Eigen::AlignedBox3d(centre - reach, centre + reach));
    }
    return box;
}

}  // namespace

Bound bound_around(std::span<const Bound> parts) {
    constexpr std::size_t max_tried = 64;
    vec4 axes{0, 0, 0, 1};
    Eigen::AlignedBox3d best = extent_along(to_eigen(axes), parts);
    for (const Bound& part : parts.first(std::min(parts.size(), max_tried))) {
        const Eigen::AlignedBox3d box = extent_along(to_eigen(part.quat), parts);
        if (box.volume() < best.volume()) std::tie(best, axes) = std::pair(box, part.quat);
    }
    return {axes, to_vec3(to_eigen(axes) * best.center()), parts[0].body, to_vec3(best.sizes() / 2),
            float(best.diagonal().norm() / 2)};
}

}  // namespace trine::physics
