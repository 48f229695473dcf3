// What turning or mirroring a scene does to its harmonics and quaternions.
#pragma once

#include "splatting/arrays.h"

namespace trine::splatting {

constexpr int most_coefficients = coefficients_of(Splats::highest_degree);
using HarmonicsMatrix = Eigen::Matrix<float, most_coefficients, most_coefficients>;

/// Takes the coefficients of f(d) to those of f(Q^T d), for an orthogonal Q. It mixes only those of one band.
HarmonicsMatrix harmonics_matrix(const Eigen::Matrix3d& orthogonal);

/// The factors, each 1 or -1, that a flip of axes puts on a splat's numbers.
struct FlipSigns {
    explicit FlipSigns(const Eigen::Vector3i& axes);

    Eigen::Vector3f mean;
    Eigen::Vector4f rotation;  ///< x, y, z, w
    Eigen::Vector<float, most_coefficients> harmonics;
};

}  // namespace trine::splatting
