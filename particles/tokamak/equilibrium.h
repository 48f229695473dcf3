// An axisymmetric magnetic field. With (R, phi, Z) right-handed,
//
//     B = (-d psi/dZ, F(psi), d psi/dR) / R
//
// Lengths are in R0, the major radius of the magnetic axis, and fields in B0, the field's size there.
#pragma once

#include <functional>
#include <numbers>

#include "particles/tokamak/spline.h"
#include "trine/tokamak.h"

namespace trine::tokamak {

inline constexpr double full_turn = 2 * std::numbers::pi;

struct Equilibrium {
    BicubicSpline flux;    ///< psi(R, Z), which is 0 on the axis
    double edge_flux = 0;  ///< psi on the plasma's boundary, of either sign
    Spline toroidal;       ///< F = R B_phi, over psi / edge_flux from 0 to 1. Beyond that it keeps its last value
    PoloidalPoint axis;    ///< R is 1
    std::vector<PoloidalPoint> wall;   ///< a polygon, whose first point is not repeated
    double metres = 0, tesla = 0;      ///< R0 and B0, if a file gave them
    std::vector<std::string> assumed;  ///< the conventions that a file left open, and how they were taken
    std::vector<std::string> warnings;

    [[nodiscard]] double normalised_flux(PoloidalPoint at) const { return flux(at.R, at.Z).value / edge_flux; }
    /// (R, phi, Z).
    [[nodiscard]] std::array<double, 3> field(PoloidalPoint at) const;
    [[nodiscard]] double field_strength(PoloidalPoint at) const;
    /// The point at a distance from the magnetic axis. The angle is anticlockwise from the outboard side, with Z up.
    [[nodiscard]] PoloidalPoint along_ray(double angle, double distance) const;

    /// The distance along a ray from the axis to where the normalised flux first reaches a value. The search starts at
    /// `beyond`, which must be inside that surface. Throws InputError if the ray leaves the grid or the flux turns
    /// back.
    [[nodiscard]] double distance_to(double normalised, double angle, double beyond = 0) const;
    /// Turns of a field line in phi for each anticlockwise turn about the axis, on a closed surface.
    [[nodiscard]] double safety_factor(double normalised) const;
    /// d phi / d angle along a field line. Its mean over the angle is q.
    [[nodiscard]] double local_pitch(double angle, double distance) const;
};

/// Concentric circles, with F = 1 and a wall at the plasma's edge. q is a function of r / a, and keeps its sign.
Equilibrium circular_equilibrium(double minor_radius, const std::function<double(double)>& q);

}  // namespace trine::tokamak
