// The plots of a plasma's run. Each keeps one scale over all the snapshots that it will show.
#pragma once

#include "engine/plasma/names.h"
#include "engine/plasma/plasma_reader.h"
#include "engine/plots/lettering.h"
#include "engine/plots/plot.h"

namespace trine::engine {

/// It must not outlive its run.
struct Panel {
    std::function<plots::Plot(std::optional<std::uint64_t> step)> plot;  ///< only a history can do without a step
    bool is_blank = false;                                               ///< whether it has nothing to show at any step
};

using Steps = std::span<const std::uint64_t>;

/// A line in 1D, a map in 2D, and a map of the middle plane in 3D.
Panel field_panel(const PlasmaReader& run, const std::string& component, Steps steps);

/// A histogram of the weight of all those species. Each coordinate is an axis of the grid, or "ux", "uy" or "uz".
Panel phase_panel(const PlasmaReader& run, const std::vector<std::string>& species,
                  const std::array<std::string, 2>& coordinates, Steps steps);

Panel energy_panel(const PlasmaReader& run);
Panel modes_panel(const PlasmaReader& run);

/// One of the run's unit_names.
inline plots::Unit unit_of(const PlasmaReader& run, std::string UnitNames::*quantity) {
    return {unit_names(run.outline().si, int(run.outline().cells.size())).*quantity, run.outline().si};
}

/// Much longer than it is wide, a box in its true shape would show nothing.
inline bool can_keep_shape(const plots::Range& x, const plots::Range& y) {
    constexpr double longest = 2.5;
    return x.size() <= longest * y.size() && y.size() <= longest * x.size();
}

}  // namespace trine::engine
