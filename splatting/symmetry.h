// How rotations and reflections act on spherical harmonic (SH) coefficients and on quaternions.
#pragma once

#include "splatting/arrays.h"

namespace trine::splatting {

constexpr int max_coefficients = coefficients_of(Splats::highest_degree);
using HarmonicsMatrix = Eigen::Matrix<float, max_coefficients, max_coefficients>;

/// The SH rotation matrix (a real Wigner D-matrix, for a rotation): it takes the coefficients of f(d) to those of f(Q^T
/// d), for an orthogonal Q. It is block diagonal, by band.
HarmonicsMatrix harmonics_matrix(const Eigen::Matrix3d& orthogonal);

/// The factors, each 1 or -1, that a flip of axes puts on a splat's numbers.
struct FlipSigns {
    explicit FlipSigns(const Eigen::Vector3i& axes);

    Eigen::Vector3f mean;
    Eigen::Vector4f rotation;  ///< x, y, z, w
    Eigen::Vector<float, max_coefficients> harmonics;
};

}  // namespace trine::splatting
