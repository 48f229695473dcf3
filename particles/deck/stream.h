// Streams: particles that drift over at least half of the box's length, unlike a bunch.
#pragma once

#include <cmath>

#include "particles/deck/deck.h"

namespace trine::particles {

/// The particles of a species that its density describes, or those that one injection adds.
struct Population {
    const Species* species = nullptr;
    const Injection* injection = nullptr;

    [[nodiscard]] const MomentumDistribution& momenta() const;
    /// Where the deck describes the particles that are at a point of the box at that time, if no force has acted. In
    /// a box that stands still, a density is taken to stay as it starts.
    [[nodiscard]] Point origin(const Deck& deck, const Point& point, double time) const;
    [[nodiscard]] double density(const Deck& deck, const Point& point, double time) const;
};

/// Those that have charge, or can gain it, and act on the fields.
std::vector<Population> charged_populations(const Deck& deck);

/// The part of a population that drifts fast enough.
struct Stream {
    Population population;
    int axis = 0;  ///< of the drift's largest component on the grid
    Point densest{};
    double time = 0;          ///< at which it is densest
    double mean_density = 0;  ///< over the densest cross-section of the box
    /// Times before and after which none of it is in the box.
    double arrival = 0, departure = HUGE_VAL;
};

/// `slowest` is the least gamma v / c that counts.
std::vector<Stream> find_streams(const Deck& deck, double slowest);

}  // namespace trine::particles
