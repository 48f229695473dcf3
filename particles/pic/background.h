// The neutralising background: a fixed charge density that stands for immobile ions.
#pragma once

#include "particles/pic/sources.h"

namespace trine::particles {

/// The background that the deck asks for, given the particles' initial charge in `sources`. Throws InputError if a
/// periodic box is left with a net charge.
FixedPointGrid background_charge(Queue& queue, const Mesh& mesh, const Deck& deck, const Sources& sources);

}  // namespace trine::particles
