// The viewer's plots of one snapshot of a plasma.
#pragma once

#include "engine/plasma/live/live_plasma.h"
#include "engine/plasma/live/rate_fit.h"

namespace trine::engine {

/// The names of a particle's coordinates: the grid's axes, and then "ux", "uy" and "uz".
std::vector<std::string> coordinates_of(const PlasmaLayout& layout);
const std::vector<double>& values_of(const PlasmaParticles& particles, std::string_view coordinate);

/// The phase space of the species that are not hidden.
plots::Plot phase_plot(const PlasmaDescription& description, const PlasmaSnapshot& snapshot,
                       const std::array<std::string, 2>& coordinates, const std::vector<bool>& hidden);

struct FittedPlot {
    plots::Plot plot;
    std::optional<RateFit> fit;  ///< the amplitude's growth rate, which is half the energy's
};

/// One of history_plot_names. The energies and the modes have a fit, to the stronger field or the strongest mode.
FittedPlot history_plot(const PlasmaDescription& description, const PlasmaSnapshot& snapshot, const std::string& name,
                        std::optional<plots::Range> span);

}  // namespace trine::engine
