#include "engine/plasma/panels.h"
#include "engine/plasma/snapshot_file.h"

namespace trine::engine {
namespace {

using plots::Axis, plots::ColourMap, plots::Plot, plots::Range;

constexpr double margin = 0.06;
// A few spikes must not wash out a map, nor may a small pulse be lost among the outliers.
constexpr double outliers = 1e-3, least_share_of_peak = 0.2;

Axis value_axis(const PlasmaReader& run, const std::string& component) {
    if (component == "rho") return {"ρ", unit_of(run, &UnitNames::charge_density)};
    const auto quantity = component[0] == 'E'   ? &UnitNames::electric
                          : component[0] == 'B' ? &UnitNames::magnetic
                                                : &UnitNames::current;
    return {fmt::format("{}_{}", component[0], component[1]), unit_of(run, quantity)};
}

Range coloured_range(const std::vector<double>& values) {
    const Range all = plots::range_of(values);
    Range range = plots::range_of(values, outliers);
    if (all.lower < 0) range.include(least_share_of_peak * all.lower);
    if (all.upper > 0) range.include(least_share_of_peak * all.upper);
    return range;
}

/// A field of both signs is white at zero. One of a single sign is lightest where it is strongest.
std::pair<Range, ColourMap> colouring(const Range& values) {
    constexpr double stray = 1e-3;  // of the other sign, by rounding
    if (values.upper > 0 && values.lower >= -stray * values.upper) return {values.padded(0), ColourMap::sequential};
    if (values.lower < 0 && values.upper <= -stray * values.lower) return {values.padded(0), ColourMap::reversed};
    const double size = std::max(-values.lower, values.upper);
    return {Range{-size, size}.padded(0), ColourMap::diverging};
}

/// To the outer edges of the points' cells.
Range extent(const PlasmaField& field, int axis) {
    const double lower = field.first[axis] - 0.5 * field.spacing[axis];
    return {lower, lower + field.points[axis] * field.spacing[axis]};
}

/// The same for every component, however it is staggered.
Axis space_axis(const PlasmaReader& run, const SnapshotFile::Field& field, int axis) {
    const double lower = field.corner[axis];
    return {axis_names[axis],
            unit_of(run, &UnitNames::length),
            {lower, lower + run.outline().cells[axis] * field.spacing[axis]}};
}

Plot line_plot(const PlasmaReader& run, SnapshotFile::Field field, Axis values) {
    values.range = values.range.padded(margin);
    Plot plot{.x = space_axis(run, field, 0), .y = values};
    plots::Line& line =
        plot.lines.emplace_back(plots::Line{.colour = plots::line_colour(0), .y = std::move(field.values)});
    for (int i = 0; i < field.points[0]; ++i) line.x.push_back(field.first[0] + i * field.spacing[0]);
    return plot;
}

Plot map_plot(const PlasmaReader& run, SnapshotFile::Field field, const Axis& values) {
    Plot plot{.x = space_axis(run, field, 0), .y = space_axis(run, field, 1)};
    plot.true_shape = can_keep_shape(plot.x.range, plot.y.range);
    plot.map = {field.points[0], field.points[1], extent(field, 0), extent(field, 1), std::move(field.values), values};
    std::tie(plot.map->scale.range, plot.map->colours) = colouring(values.range);
    if (field.points.size() == 3) {
        const double z = std::abs(field.first[2]) < 1e-6 * field.spacing[2] ? 0 : field.first[2];  // not its rounding
        plot.title = "z = " + plot.x.unit.measure(z);
    }
    return plot;
}

}  // namespace

Panel field_panel(const PlasmaReader& run, const std::string& component, Steps steps) {
    const bool is_line = run.outline().cells.size() == 1;
    Axis values = value_axis(run, component);
    for (const std::uint64_t step : steps) {
        const std::vector<double> all = SnapshotFile(run, step).field(component).values;
        values.range.include(is_line ? plots::range_of(all) : coloured_range(all));
    }
    const auto plot = [&run, component, values, is_line](std::optional<std::uint64_t> step) {
        SnapshotFile::Field field = SnapshotFile(run, step.value()).field(component);
        return is_line ? line_plot(run, std::move(field), values) : map_plot(run, std::move(field), values);
    };
    return {plot, values.range.lower == 0 && values.range.upper == 0};
}

}  // namespace trine::engine
