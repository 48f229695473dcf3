// The resource estimate: the memory that a deck will need and the warnings that it earns, found before any allocation.
#pragma once

#include "particles/deck/deck.h"

namespace trine::particles {

/// How a species is loaded, and what field it starts with (initial_field.h).
struct SpeciesStart {
    double least_density = 0;             ///< up to which no macroparticle is made
    Point common_drift{};                 ///< the part of u that all of it has
    bool is_neutralised = false;          ///< by the profiles of other species
    std::optional<Point> bunch_velocity;  ///< over c, if it has the field of its motion
    int per_cell = 1;                     ///< macroparticles in a cell that has any, on average
};

struct ResourceEstimate {
    std::vector<SpeciesStart> starts;  ///< [species]
    bool solves_poisson = false;       ///< at the start, at least
    /// [species], over every place that the box will reach; or the density that `per_cell` of its heaviest
    /// macroparticles would make, if injection or ionisation makes that more.
    std::vector<double> peak_density;
    std::vector<std::int64_t> peak_count;  ///< [species], roughly
    std::uint64_t device_bytes = 0;
    std::vector<std::string> warnings;
    double stable_steps = HUGE_VAL;    ///< after which a drifting plasma would be heated (cherenkov_limit.h)
    std::uint64_t particle_bytes = 0;  ///< the part of `device_bytes` that ranks divide

    /// Assumes that the particles are spread evenly over the ranks.
    [[nodiscard]] std::uint64_t bytes_per_rank(int ranks) const {
        return device_bytes - particle_bytes + particle_bytes / ranks;
    }
};

/// Samples the deck's profiles. Throws InputError if the step is too long for the plasma frequency, the
/// solver cannot be right for a species, or the run is too long for a drifting plasma.
ResourceEstimate estimate_resources(const Deck& deck);

}  // namespace trine::particles
