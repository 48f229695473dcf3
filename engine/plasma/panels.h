// The plots of a plasma's run. Each keeps the same scale over all the snapshots that it will show.
#pragma once

#include "engine/plasma/names.h"
#include "engine/plasma/snapshot_file.h"
#include "engine/plots/lettering.h"
#include "engine/plots/plot.h"

namespace trine::engine {

/// One plot, as a function of the step. It must not outlive its run's reader.
struct Panel {
    std::function<plots::Plot(std::optional<std::uint64_t> step)> plot;  ///< only a history's plot may be given no step
    bool is_blank = false;                                               ///< whether it has nothing to show at any step
};

using PlasmaLayout = PlasmaReader::PlasmaLayout;
using Steps = std::span<const std::uint64_t>;

/// A line in 1D, a map in 2D, and a map of the middle plane in 3D. The name may also be a histogram's.
Panel field_panel(const PlasmaReader& run, const std::string& component, Steps steps);

/// A histogram of the weight of all those species. Each coordinate is an axis of the grid, or "ux", "uy" or "uz".
Panel phase_panel(const PlasmaReader& run, const std::vector<std::string>& species,
                  const std::array<std::string, 2>& coordinates, Steps steps);

// The same plots, from data in memory, for the viewer.

/// A 3D field must already be cut to one plane across that axis. An empty range is computed from the field.
plots::Plot field_plot(const PlasmaLayout& layout, const std::string& component, SnapshotFile::Field field,
                       plots::Range values = {}, int across = 2);

plots::Plot histogram_plot(const PlasmaLayout& layout, const std::string& name, SnapshotFile::Field bins,
                           plots::Range values);

struct ParticleSource {
    using Visit = std::function<void(const std::vector<std::vector<double>>&)>;

    std::string title;
    /// As SnapshotFile::read_particles and SnapshotFile::ends.
    std::function<void(std::uint64_t step, const std::vector<std::string>& datasets, const Visit& visit)> read;
    std::function<std::array<double, 2>(std::uint64_t step, int axis)> ends;
};

Panel phase_panel(const PlasmaLayout& layout, ParticleSource source, const std::array<std::string, 2>& coordinates,
                  Steps steps);

struct HistorySource {
    const PlasmaLayout& layout;
    std::span<const Column> columns;
    double end;  ///< the end of the time axis
    std::function<void(const std::function<void(const History&)>&)> read;
};

HistorySource history_of(const PlasmaReader& run);
/// The plots that such a history has, of "energy", "modes", "balance", "number", and "probe.NAME" and so on.
std::vector<std::string> history_plot_names(std::span<const Column> columns);
/// One of those; or the columns that are called `name` or begin with "name.". Nothing if there is none.
std::optional<Panel> history_panel(const HistorySource& source, const std::string& name);

/// A prefix on a power of the metre would be raised to that power too.
inline plots::Unit plotted_unit(const PlasmaLayout& layout, const std::string& symbol) {
    return symbol == "1" ? plots::Unit{} : plots::Unit{symbol, layout.si && !symbol.starts_with("m^")};
}

/// The unit of one quantity, from unit_names.
inline plots::Unit unit_of(const PlasmaLayout& layout, std::string UnitNames::*quantity) {
    return plotted_unit(layout, unit_names(layout.si, int(layout.cells.size())).*quantity);
}

/// Whether equal aspect is usable: a box that is much longer than it is wide would show nothing.
inline bool allows_equal_aspect(const plots::Range& x, const plots::Range& y) {
    constexpr double longest = 2.5;
    return x.size() <= longest * y.size() && y.size() <= longest * x.size();
}

}  // namespace trine::engine
