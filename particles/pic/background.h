// The fixed charge that stands for particles too heavy to move.
#pragma once

#include "particles/pic/sources.h"

namespace trine::particles {

/// As the deck asks, given the particles' charge at the start. Throws InputError if a periodic box is left charged.
Sums background_charge(Queue& queue, const Mesh& mesh, const Deck& deck, const Sources& sources);

}  // namespace trine::particles
