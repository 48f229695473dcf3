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

Shape primitive(int kind, vec3 size) {
    switch (kind) {
        case SHAPE_PLANE: return {.size = vec3(0.0f), .kind = kind, .scale = 1};
        case SHAPE_SPHERE: return {.size = vec3(0.0f), .radius = size.x, .kind = kind, .scale = size.x};
        case SHAPE_CAPSULE: return {.size = {0, 0, size.y}, .radius = size.x, .kind = kind, .scale = size.x + size.y};
        case SHAPE_ELLIPSOID: return {.size = size, .kind = kind, .scale = std::max({size.x, size.y, size.z})};
        case SHAPE_CYLINDER:
            return {.size = {size.x, size.x, size.y}, .kind = kind, .scale = std::hypot(size.x, size.y)};
        default: return {.size = size, .kind = kind, .scale = float(to_eigen(size).norm())};
    }
}

void fit_bound(const Shape& shape, float slack, Bound& bound) {
    bound.size = shape.size + vec3(shape.radius + slack);
    bound.radius = shape.kind == SHAPE_PLANE ? UNBOUNDED : shape.scale + slack;
}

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
