// How a set of splats looks in one world.
#pragma once

#include "compute/dialect/types.h"
#include "trine/scene.h"

namespace trine::engine {

/// Throws InputError, naming the member at fault.
void check_looks(const SplatLooks& looks);

/// That world's looks, for all worlds.
SplatLooks looks_in_world(const SplatLooks& looks, int world);

/// As kernel::View has it.
kernel::vec4 look_in_world(const SplatLooks& looks, int world);

}  // namespace trine::engine
