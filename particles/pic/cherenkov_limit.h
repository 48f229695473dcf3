// How long a deck may run before the numerical Cherenkov instability heats a drifting plasma.
#pragma once

#include <span>

#include "particles/pic/mesh.h"

namespace trine::particles {

/// The number of steps, which may be infinite. Throws InputError, with the settings that would serve, if the deck has
/// more. `peak_density` is [species], in the deck's units.
double checked_cherenkov_limit(const Deck& deck, const Mesh& mesh, std::span<const double> peak_density);

}  // namespace trine::particles
