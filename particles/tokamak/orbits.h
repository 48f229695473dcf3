// Following guiding centres on a device, without any electric field.
#pragma once

#include "compute/queue.h"
#include "particles/tokamak/deck.h"

namespace trine::tokamak {

/// `go_on` hears the number of steps done every so often. If it returns false, the orbits end there.
std::vector<Orbit> follow_orbits(const Deck& deck, Queue& queue, const std::function<bool(std::int64_t)>& go_on = {});

}  // namespace trine::tokamak
