// Orders points for spatial locality.
#pragma once

#include <Eigen/Core>
#include <span>
#include <vector>

namespace trine::splatting {

/// The indices of finite `points`, such that each run of `chunk_size` has a small bounding box.
std::vector<std::size_t> spatial_order(std::span<const Eigen::Vector3f> points, std::size_t chunk_size);

}  // namespace trine::splatting
