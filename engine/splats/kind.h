// Gaussian splat files as a kind. They are described, drawn, viewed and converted, and have no runs.
#pragma once

#include "engine/kind/kind.h"

namespace trine::engine {

const Kind& splats_kind();

}  // namespace trine::engine
