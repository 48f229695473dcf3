// The numbers in a G-EQDSK file, as it states them: in SI, and with its own signs.
#pragma once

#include <filesystem>

#include "particles/tokamak/outlines.h"

namespace trine::tokamak {

struct GeqdskRecords {
    /// The magnetic axis and the two reference fluxes, which the header holds twice.
    struct Landmarks {
        PoloidalPoint axis;
        double axis_flux = 0, boundary_flux = 0;
    };
    /// The line numbers of some records, for messages.
    struct Lines {
        int axis = 0, current = 0, toroidal = 0;
    };

    Knots R, Z;
    Landmarks first, copy;
    double current = 0;
    std::vector<double> toroidal, q;  ///< evenly in psi, from the axis to the boundary. Only q may be infinite or NaN
    std::vector<double> flux;         ///< R varies fastest
    Outline boundary, limiter;        ///< either may be empty
    Lines lines;
};

/// Throws InputError, with the file, the line and the cause.
GeqdskRecords read_geqdsk_records(const std::filesystem::path& file);

/// Whether a file starts with a grid's size and then its extent.
bool starts_as_geqdsk(const std::filesystem::path& file);

}  // namespace trine::tokamak
