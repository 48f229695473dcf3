// Particle-in-cell plasma as a kind of run.
#pragma once

#include "engine/kind/kind.h"

namespace trine::engine {

const Kind& plasma_kind();

}  // namespace trine::engine
