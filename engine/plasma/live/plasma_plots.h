// The plots of a plasma at one moment.
#pragma once

#include "engine/plasma/live/live_plasma.h"
#include "engine/plasma/live/rate_fit.h"

namespace trine::engine {

/// The names of a particle's coordinates: the grid's axes, and then "ux", "uy" and "uz".
std::vector<std::string> coordinates_of(const Outline& outline);
const std::vector<double>& values_of(const PlasmaParticles& particles, std::string_view coordinate);

/// Of the species that are not hidden.
plots::Plot phase_plot(const PlasmaSubject& subject, const PlasmaMoment& moment,
                       const std::array<std::string, 2>& coordinates, const std::vector<bool>& hidden);

struct FittedPlot {
    plots::Plot plot;
    std::optional<RateFit> fit;  ///< of the amplitude, and so half the energy's
};

/// The energies, or the amplitudes of the deck's modes, with a fit to the stronger field or the strongest mode.
FittedPlot history_plot(const PlasmaSubject& subject, const PlasmaMoment& moment, bool modes,
                        std::optional<plots::Range> span);

}  // namespace trine::engine
