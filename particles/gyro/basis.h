// The basis of the field-aligned Fourier filter. The potential is a sum of basis functions B_j(r) exp(-i m theta*):
// quadratic B-splines that vanish on both boundaries of the annulus, each with the few m nearest to n q. Other m would
// have a parallel wavenumber too large for the time step. A `column` is one basis function, as a vector over the nodes.
#pragma once

#include "particles/tokamak/deck.h"

namespace trine::tokamak {

/// Column j * width + k has spline j, and m = first_m[j] + k.
struct Basis {
    Basis(const Deck& deck, int n);

    [[nodiscard]] int splines() const { return int(first_m.size()); }
    [[nodiscard]] int columns() const { return splines() * width; }
    /// A radius, in knot spacings from the inner boundary. Spline j covers j to j + 3.
    [[nodiscard]] double along(double radius) const { return (radius - knots.first) / knots.spacing(); }
    [[nodiscard]] double spline(int j, double radius) const;
    /// The values at a point of spline j's columns.
    void columns_at(int j, double radius, double straight_angle, std::span<std::complex<double>> values) const;

    struct Range {
        int begin, end;
    };
    /// The range of the sorted radii at which spline j is not zero.
    [[nodiscard]] Range covered(int j, std::span<const double> radii) const;

    /// The amplitude of poloidal harmonic m at a radius.
    [[nodiscard]] std::complex<double> harmonic(std::span<const std::complex<double>> coefficients, int m,
                                                double radius) const;

    Knots knots;
    int width;
    std::vector<int> first_m;
};

}  // namespace trine::tokamak
