// Flux surfaces are circles of radius r about R = c(r). Miller's model without a Shafranov shift has c' = 0 on the
// reference surface, and obeys the Grad-Shafranov equation there. With no pressure gradient, and to first order in r /
// R,
//
//     c'' = -1 / R          F dF/dpsi = -(2 - shear) (dpsi/dr) / r
//
// Concentric circles with a constant F satisfy neither, and their ITG mode grows about 7% more slowly.
#include "tests/particles/miller_circle.h"

#include <cmath>

#include "particles/tokamak/outlines.h"

namespace trine::test {
namespace {

constexpr double reference_r = MillerCircle::radius, shift_scale = reference_r / std::numbers::pi;

double centre_of(double r) { return 1 + shift_scale * shift_scale * (std::cos((r - reference_r) / shift_scale) - 1); }
double centre_slope(double r) { return -shift_scale * std::sin((r - reference_r) / shift_scale); }

/// (dpsi/dr) / F, from the definition of q as an integral around the surface.
double flux_slope_over_f(double r) {
    const double q = MillerCircle::q * (1 + MillerCircle::shear / 2 * (std::pow(r / reference_r, 2) - 1));
    const double c = centre_of(r), slope = centre_slope(r);
    return (slope + (r - slope * c) / std::sqrt(c * c - r * r)) / q;
}

/// Its integral from the axis, by the midpoint rule.
tokamak::Spline integrate_flux_slope() {
    const tokamak::Knots knots{0, 2 * MillerCircle::minor_radius, 2049};
    std::vector<double> sums{0};
    for (int i = 1; i < knots.count; ++i)
        sums.push_back(sums.back() + knots.spacing() * flux_slope_over_f(knots.at(i) - knots.spacing() / 2));
    return {knots, sums};
}

/// The radius of the surface through a point, by fixed-point iteration.
double surface_through(double R, double Z) {
    double r = 0;
    for (int iteration = 0; iteration < 20; ++iteration) r = std::hypot(R - centre_of(r), Z);
    return r;
}

}  // namespace

// F is linear in psi, with the slope k, and is 1 on the reference surface.
MillerCircle::MillerCircle() : flux_slope(flux_slope_over_f(radius)) {
    const tokamak::Spline integral = integrate_flux_slope();
    const double k = -(2 - shear) * flux_slope / radius;
    const auto f_at = [&](double r) { return std::exp(k * (integral(r) - integral(radius))); };
    const auto flux_at = [&](double r) { return (f_at(r) - f_at(0)) / k; };

    const tokamak::Knots R{0.6, 1.4, 129}, Z{-0.4, 0.4, 129};
    std::vector<double> flux;
    for (int j = 0; j < Z.count; ++j) {
        for (int i = 0; i < R.count; ++i) flux.push_back(flux_at(surface_through(R.at(i), Z.at(j))));
    }
    equilibrium.flux = {R, Z, flux};
    equilibrium.edge_flux = flux_at(minor_radius);
    equilibrium.toroidal =
        tokamak::Spline::of({0, 1, 4}, [&](double x) { return std::lerp(f_at(0), f_at(minor_radius), x); });
    equilibrium.axis = {centre_of(0), 0};
    equilibrium.wall = tokamak::trace_surface(equilibrium, 1, 90);
}

}  // namespace trine::test
