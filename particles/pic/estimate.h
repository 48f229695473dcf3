// The resource estimate: the memory that a deck will need and the warnings that it earns, found before any allocation.
#pragma once

#include "particles/deck/deck.h"

namespace trine::particles {

struct ResourceEstimate {
    std::vector<double> peak_density;      ///< [species], over every place that the box will reach
    std::vector<std::int64_t> peak_count;  ///< [species], roughly
    std::uint64_t device_bytes = 0;
    std::vector<std::string> warnings;
    std::uint64_t particle_bytes = 0;  ///< the part of `device_bytes` that ranks divide

    /// Assumes that the particles are spread evenly over the ranks.
    [[nodiscard]] std::uint64_t bytes_per_rank(int ranks) const {
        return device_bytes - particle_bytes + particle_bytes / ranks;
    }
};

/// Samples the deck's profiles. Throws InputError if the step is too long for the plasma frequency.
ResourceEstimate estimate_resources(const Deck& deck);

}  // namespace trine::particles
