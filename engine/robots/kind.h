// Robots as a kind of run: models, scenes and control tasks.
#pragma once

#include "engine/kind/kind.h"

namespace trine::engine {

const Kind& robots_kind();

}  // namespace trine::engine
