// Coordinates on an equilibrium's closed flux surfaces.
//
// A surface's `radius` is its width at the height of the axis, over the boundary's. `angle` is the geometric angle
// about the axis. The straight angle theta* is the one in which field lines are straight: d phi = q d theta*. Both are
// 0 on the outboard side.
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

    /// These three hold up to the boundary.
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
    Spline radius_;                  // of the root of the normalised flux
    Spline q_;                       // of the radius
    BicubicSpline distance_, lead_;  // of the angle and the radius: from the axis, and theta* less the angle
};

}  // namespace trine::tokamak
