// Tokamaks as a kind of run: gyrokinetic modes, guiding-centre orbits, and G-EQDSK equilibria.
#pragma once

#include "engine/kind/kind.h"

namespace trine::engine {

const Kind& tokamak_kind();

extern const FileType tokamak_deck_type;

}  // namespace trine::engine
