// The dispersion relation of this PIC scheme, for a cold plasma that drifts in any direction.
#pragma once

#include <complex>

#include "particles/pic/cherenkov_growth.h"

namespace trine::particles {

/// Of one wave on the grid, which the plasma meets as the wave itself and as one alias.
class Dispersion {
public:
    /// `phase` is k dx along each axis. The alias has the wave vector (phase + 2 pi alias) / dx.
    Dispersion(const DriftingPlasma& plasma, const Eigen::Array3d& phase, const Eigen::Array3d& alias);

    /// Zero at the resonance, where the alias keeps pace with a light wave.
    [[nodiscard]] double detuning() const;
    /// The order of magnitude of the resonance's width, and of its growth rate.
    [[nodiscard]] double width() const;
    /// The fastest root near the alias's frequency.
    [[nodiscard]] UnstableMode solve() const;

private:
    struct Response;

    [[nodiscard]] double coupling(const Eigen::Array3d& p) const;
    [[nodiscard]] Response response(const Eigen::Array3d& p) const;

    const DriftingPlasma& plasma_;
    double gamma_;
    Eigen::Vector3d v_;
    Eigen::Array3d phase_, on_grid_, alias_;  // k dx, [k] and p
};

}  // namespace trine::particles
