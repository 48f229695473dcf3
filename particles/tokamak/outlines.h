// Closed curves in the poloidal plane: walls and flux surfaces.
#pragma once

#include "particles/tokamak/equilibrium.h"

namespace trine::tokamak {

/// A polygon, whose last point joins its first.
using Outline = std::vector<PoloidalPoint>;

/// Removes each point that equals the one before it, cyclically.
Outline without_repeats(Outline outline);
/// Clips the polygon to a grid's extent.
Outline clipped(Outline outline, const Knots& R, const Knots& Z);
bool encloses(const Outline& outline, PoloidalPoint point);

/// Anticlockwise, at even angles about the axis. Throws InputError if the surface is not closed.
Outline trace_surface(const Equilibrium& equilibrium, double normalised_flux, int points);
/// The surface at a normalised flux of 1; or one just inside, if an X-point opens that one.
Outline trace_boundary(const Equilibrium& equilibrium, int points);

/// The current along +phi through an anticlockwise outline, by Ampere's law, in B0 R0 / mu_0.
double enclosed_current(const Equilibrium& equilibrium, const Outline& outline);

}  // namespace trine::tokamak
