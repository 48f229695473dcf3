// What sampling a deck's formulas finds out about its species, in the kernels' units.
#pragma once

#include "particles/pic/mesh.h"

namespace trine::particles {

/// Over every place that the box will reach.
struct Profile {
    double peak_density = 0, shortest_debye_length = HUGE_VAL;
    double least_density = 0;  ///< at which a macroparticle still counts
    double filled_cells = 0;   ///< the most that are in the box at once
    double fastest_drift = 0;
    double share_outside = 0;  ///< of a bunch's weight, which starts outside the box
    Point common_drift{};      ///< of each component, the value nearest to zero; or zero if its sign changes
    Point mean_velocity{};     ///< of the drift, over c
    bool is_injected = false;  ///< whether a moving window brings in more
};

Profile sample_profile(const Deck& deck, const Mesh& mesh, const Species& species);

/// The peaks of an injection during the run.
struct InjectedPeaks {
    double weight = 0;   ///< of a macroparticle, in the deck's units
    double density = 0;  ///< at the wall, roughly; 0 for particles that start at rest
};

InjectedPeaks sample_injection(const Deck& deck, const Mesh& mesh, const Injection& injection);

/// [species]: whether it is in the largest set of species whose charges cancel throughout the box at the start.
std::vector<bool> neutral_set(const Deck& deck, const Mesh& mesh);

}  // namespace trine::particles
