// A species that drifts along an axis of the grid, over at least half of the box's length, unlike a bunch.
#pragma once

#include "particles/deck/deck.h"

namespace trine::particles {

/// Of the part that drifts fast enough, at the start.
struct Stream {
    Point densest{};
    double mean_density = 0;  ///< over the densest cross-section of the box
};

/// `slowest` is the least gamma v / c that counts.
std::optional<Stream> stream_along(const Deck& deck, const Species& species, int axis, double slowest);

}  // namespace trine::particles
