// The linear growth rate of the numerical Cherenkov instability, from the dispersion relation of this PIC scheme.
#pragma once

#include <Eigen/Core>
#include <array>
#include <functional>

namespace trine::particles {

/// A uniform plasma that drifts through a grid, in the kernels' units.
struct DriftingPlasma {
    double frequency_squared = 0;  ///< the sum of q^2 n / m
    Eigen::Vector3d u = Eigen::Vector3d::Zero();
    double spread_along = 0, spread_across = 0;  ///< of the velocity

    int dimensions = 2;
    Eigen::Array3d spacing = Eigen::Array3d::Ones();
    std::array<int, 3> cells{1, 1, 1};
    std::array<bool, 3> periodic{};
    double dt = 0;
    int order = 1, smoothing = 0;
    int corrector_axis = 0;
    std::function<double(double)> corrector;  ///< if there is one: its factor on the transverse E, at that k dx
};

struct UnstableMode {
    double growth_rate = 0;                                    ///< of the amplitude
    Eigen::Vector3d group_velocity = Eigen::Vector3d::Zero();  ///< of its light wave
};

UnstableMode fastest_cherenkov_mode(const DriftingPlasma& plasma);

}  // namespace trine::particles
