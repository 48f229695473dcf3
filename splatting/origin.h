// Splats far from the origin of their coordinates, whose means count from Splats::origin.
#pragma once

#include <functional>

#include "trine/splats.h"

namespace trine::splatting {

/// Sets the origin and the means from each splat's position. The splats must have their scales.
void set_positions(Splats& splats, const std::function<Eigen::Vector3d(std::size_t)>& position);

/// Gives the splats another origin, and leaves them where they are.
void move_origin(Splats& splats, const Eigen::Vector3d& origin);

/// `transform`, with a translation in doubles in place of the placement's position.
void transform(Splats& splats, const Placement& placement, const Eigen::Vector3d& translation);

/// What places the means of splats that have that origin. `position` stands for the placement's own.
inline Placement placing_means(Placement placement, const Eigen::Vector3d& position, const Eigen::Vector3d& origin) {
    const Eigen::Vector3d turned = placement.rotation.cast<double>().normalized() * origin;
    placement.position = (position + placement.scale * turned).cast<float>();
    return placement;
}

inline Placement placing_means(const Placement& placement, const Eigen::Vector3d& origin) {
    return placing_means(placement, placement.position.cast<double>(), origin);
}

}  // namespace trine::splatting
