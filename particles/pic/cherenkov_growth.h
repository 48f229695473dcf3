// The linear growth rate of the numerical Cherenkov instability, from the dispersion relation of this PIC scheme.
#pragma once

#include <array>
#include <functional>

namespace trine::particles {

/// A uniform plasma that drifts along the first axis of a grid, in the kernels' units.
struct DriftingPlasma {
    double frequency_squared = 0;  ///< the sum of q^2 n / m
    double u = 0;
    double spread_along = 0, spread_across = 0;  ///< of the velocity

    int dimensions = 2;
    std::array<double, 3> spacing{1, 1, 1};
    std::array<int, 3> cells{1, 1, 1};
    std::array<bool, 3> periodic{};
    double dt = 0;
    int order = 1, smoothing = 0;
    std::function<double(double)> corrector;  ///< the factor on the transverse E at that k dx, if there is one
};

struct UnstableMode {
    double growth_rate = 0;     ///< of the amplitude
    double group_velocity = 0;  ///< of its light wave, along the drift
};

UnstableMode fastest_cherenkov_mode(const DriftingPlasma& plasma);

}  // namespace trine::particles
