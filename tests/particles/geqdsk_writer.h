// Any equilibrium as the text of a G-EQDSK file.
#pragma once

#include "particles/tokamak/outlines.h"

namespace trine::test {

/// By default it is like EFIT's, with Ip and F counted anticlockwise.
struct GeqdskStyle {
    double metres = 1.67, tesla = 2;  ///< R0 and B0
    int columns = 129, rows = 129;    ///< over the extent of the equilibrium's own grid

    double flux_factor = 1;  ///< -1 for the other sign of psi, and 2 pi for the whole flux
    double axis_flux = 0;
    double current_factor = 1, q_factor = 1;  ///< for files that contradict themselves
    bool swaps_fluxes = false;                ///< in the header's first copy, as Fiesta does

    /// In R0. They replace the boundary and the wall, and are written as they are.
    std::optional<tokamak::Outline> boundary, limiter;

    std::string number = "{:16.9E}";
    int per_line = 5;
};

/// The pressure and its slope are written as 0.
std::string geqdsk_text(const tokamak::Equilibrium& equilibrium, const GeqdskStyle& style = {});

}  // namespace trine::test
