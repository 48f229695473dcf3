#include "engine/plasma/panels.h"

namespace trine::engine {
namespace {

using plots::Axis, plots::ColourMap, plots::Plot, plots::Range;

constexpr double margin = 0.06;
// A few spikes must not wash out a map, nor may a small pulse be lost among the outliers.
constexpr double outliers = 1e-3, least_share_of_peak = 0.2;

Axis value_axis(const Outline& outline, const std::string& component) {
    if (component == "rho") return {"ρ", unit_of(outline, &UnitNames::charge_density)};
    const auto quantity = component[0] == 'E'   ? &UnitNames::electric
                          : component[0] == 'B' ? &UnitNames::magnetic
                                                : &UnitNames::current;
    return {fmt::format("{}_{}", component[0], component[1]), unit_of(outline, quantity)};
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
Axis space_axis(const Outline& outline, const SnapshotFile::Field& field, int axis) {
    const double lower = field.corner[axis];
    return {axis_names[axis],
            unit_of(outline, &UnitNames::length),
            {lower, lower + outline.cells[axis] * field.spacing[axis]}};
}

Plot line_plot(const Outline& outline, SnapshotFile::Field field, Axis values) {
    values.range = values.range.padded(margin);
    Plot plot{.x = space_axis(outline, field, 0), .y = values};
    plots::Line& line =
        plot.lines.emplace_back(plots::Line{.colour = plots::line_colour(0), .y = std::move(field.values)});
    for (int i = 0; i < field.points[0]; ++i) line.x.push_back(field.first[0] + i * field.spacing[0]);
    return plot;
}

Plot map_plot(const Outline& outline, SnapshotFile::Field field, const Axis& values, int across) {
    const int x = across == 0 ? 1 : 0, y = across == 2 ? 1 : 2;
    Plot plot{.x = space_axis(outline, field, x), .y = space_axis(outline, field, y)};
    plot.true_shape = can_keep_shape(plot.x.range, plot.y.range);
    plot.map = {field.points[x], field.points[y], extent(field, x), extent(field, y), std::move(field.values), values};
    std::tie(plot.map->scale.range, plot.map->colours) = colouring(values.range);
    if (field.points.size() == 3) {
        const double at = field.first[across];
        const bool is_zero = std::abs(at) < 1e-6 * field.spacing[across];  // but for its rounding
        plot.title = fmt::format("{} = {}", axis_names[across], plot.x.unit.measure(is_zero ? 0 : at));
    }
    return plot;
}

Range shown_range(const Outline& outline, const std::vector<double>& values) {
    return outline.cells.size() == 1 ? plots::range_of(values) : coloured_range(values);
}

}  // namespace

Plot field_plot(const Outline& outline, const std::string& component, SnapshotFile::Field field, Range values,
                int across) {
    Axis axis = value_axis(outline, component);
    axis.range = values.empty() ? shown_range(outline, field.values) : values;
    return outline.cells.size() == 1 ? line_plot(outline, std::move(field), axis)
                                     : map_plot(outline, std::move(field), axis, across);
}

Panel field_panel(const PlasmaReader& run, const std::string& component, Steps steps) {
    Range values;
    for (const std::uint64_t step : steps)
        values.include(shown_range(run.outline(), SnapshotFile(run, step).field(component).values));
    const auto plot = [&run, component, values](std::optional<std::uint64_t> step) {
        return field_plot(run.outline(), component, SnapshotFile(run, step.value()).field(component), values);
    };
    return {plot, values.lower == 0 && values.upper == 0};
}

}  // namespace trine::engine
