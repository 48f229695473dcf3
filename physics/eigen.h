// Between the kernels' vectors and Eigen's, in which the host does its geometry.
#pragma once

#include <Eigen/Geometry>

#include "compute/dialect/types.h"

namespace trine::physics {

inline Eigen::Vector3d to_eigen(kernel::vec3 v) { return {v.x, v.y, v.z}; }
inline Eigen::Quaterniond to_eigen(kernel::vec4 q) { return {q.w, q.x, q.y, q.z}; }
inline kernel::vec3 to_vec3(const Eigen::Vector3d& v) { return {float(v.x()), float(v.y()), float(v.z())}; }

}  // namespace trine::physics
