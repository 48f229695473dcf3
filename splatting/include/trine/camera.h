// Pinhole cameras.
#pragma once

#include <Eigen/Core>
#include <string>

#include "trine/error.h"

namespace trine {

/// In its own frame x is right, y is down and z is forward. A point there falls on (fx x/z + cx, fy y/z + cy), and the
/// centre of the top left pixel is (0.5, 0.5).
struct Camera {
    static constexpr int longest_side = 8192;

    std::string name;
    int width = 0, height = 0;
    float fx = 0, fy = 0, cx = 0, cy = 0;
    Eigen::Vector3f position = Eigen::Vector3f::Zero();
    Eigen::Matrix3f rotation = Eigen::Matrix3f::Identity();  ///< its columns are right, down and forward in the world
    float near = 0.2f;                                       ///< a splat whose mean is no further ahead is left out
};

}  // namespace trine
