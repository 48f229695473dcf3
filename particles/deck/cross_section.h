// A cross-section as a function of the collision's energy in the centre-of-mass frame.
#pragma once

#include <filesystem>

#include "particles/deck/formula.h"

namespace trine::particles {

/// It is linear between its points, and constant beyond them.
struct CrossSection {
    std::vector<double> energies;  ///< in eV. They never decrease, and there is at least one
    std::vector<double> areas;     ///< in square metres
};

/// Two columns of numbers, with any lines of text around them: as CSV, or as LXCat gives one process. Throws
/// InputError.
CrossSection read_cross_section(const std::filesystem::path& file);
/// Samples a formula of `energy`, from the threshold to 1 MeV above it.
CrossSection tabulate_cross_section(const Formula& formula, double threshold);

}  // namespace trine::particles
