// The Cyclone base case in Miller's local geometry, which flux-tube codes use, extended to a whole equilibrium.
#pragma once

#include "particles/tokamak/equilibrium.h"

namespace trine::test {

/// Lengths are in the major radius of the reference surface's centre, and fields in the toroidal field there. So the
/// magnetic axis is not quite at R = 1, and a deck must read the equilibrium from a file to have it in its own units.
struct MillerCircle {
    static constexpr double minor_radius = 0.36, radius = 0.18, q = 1.4, shear = 0.8;

    MillerCircle();

    tokamak::Equilibrium equilibrium;
    double flux_slope;  ///< d psi / dr on the reference surface
};

}  // namespace trine::test
