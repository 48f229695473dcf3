// Flux coordinates on an equilibrium's closed flux surfaces.
//
// A surface's `radius` is r / a: its width at the height of the magnetic axis, over the plasma boundary's. `angle` is
// the geometric poloidal angle about the axis. `straight_angle` is the straight-field-line (PEST) angle theta*, for
// which d phi = q d theta* along a field line. Both angles are 0 on the outboard side.
#pragma once

#include "particles/tokamak/equilibrium.h"

namespace trine::tokamak {

/// Towards a separatrix q and theta* diverge, so the coordinates end here.
inline constexpr double last_radius = 0.97;

class FluxSurfaces {
public:
    explicit FluxSurfaces(Equilibrium equilibrium);

    [[nodiscard]] const Equilibrium& equilibrium() const { return equilibrium_; }
    /// Half the boundary's width.
    [[nodiscard]] double minor_radius() const { return minor_radius_; }

    /// Conversions between the radius and the normalised flux, valid up to the plasma's boundary.
    [[nodiscard]] double radius_of(double normalised_flux) const;
    [[nodiscard]] double radius_of(PoloidalPoint at) const { return radius_of(equilibrium_.normalised_flux(at)); }
    [[nodiscard]] double flux_at(double radius) const;
    /// d radius / d psi.
    [[nodiscard]] double radius_per_flux(double normalised_flux) const;

    [[nodiscard]] double q(double radius) const { return q_(radius); }
    [[nodiscard]] PoloidalPoint point(double radius, double angle) const;
    /// dR dZ / (d radius d angle).
    [[nodiscard]] double area_element(double radius, double angle) const;
    [[nodiscard]] double straight_angle(double radius, double angle) const;
    [[nodiscard]] double straight_angle(PoloidalPoint at) const;

private:
    void measure_widths();
    void trace_surfaces();

    Equilibrium equilibrium_;
    double minor_radius_ = 0;
    Spline radius_;              // a function of the square root of the normalised flux
    Spline q_;                   // of the radius
    BicubicSpline distance_;     // of the angle and the radius: the distance from the axis
    BicubicSpline angle_shift_;  // of the same: theta* - angle
};

}  // namespace trine::tokamak
