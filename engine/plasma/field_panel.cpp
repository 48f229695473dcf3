#include "engine/plasma/panels.h"

namespace trine::engine {
namespace {

using plots::Axis, plots::ColourMap, plots::Plot, plots::Range;

constexpr double field_margin = 0.06;
// The colour range drops outliers, so that spikes do not wash out a map, but keeps a fraction of the peak, so that a
// small pulse is not lost.
constexpr double outliers = 1e-3, min_share_of_peak = 0.2;

Axis value_axis(const PlasmaLayout& layout, const std::string& component) {
    const std::string name = component.substr(component.rfind('_') + 1);  // without its species
    if (name == "rho") return {"ρ", unit_of(layout, &UnitNames::charge_density)};
    if (name == "phi") return {"φ", unit_of(layout, &UnitNames::potential)};
    if (name == "density") return {"n", unit_of(layout, &UnitNames::density)};
    if (name == "temperature") return {"T", unit_of(layout, &UnitNames::temperature)};
    const auto quantity = name.starts_with('E')   ? &UnitNames::electric
                          : name.starts_with('B') ? &UnitNames::magnetic
                                                  : &UnitNames::current;
    return {fmt::format("{}_{}", name.substr(0, 1), component.back()), unit_of(layout, quantity)};
}

Range coloured_range(const std::vector<double>& values) {
    const Range all = plots::range_of(values);
    Range range = plots::range_of(values, outliers);
    if (all.lower < 0) range.include(min_share_of_peak * all.lower);
    if (all.upper > 0) range.include(min_share_of_peak * all.upper);
    return range;
}

/// A signed field gets a diverging map that is white at zero. A field of one sign is lightest where it is strongest.
std::pair<Range, ColourMap> colouring(const Range& values) {
    constexpr double stray = 1e-3;  // values of the other sign up to this fraction are taken for rounding
    if (values.upper > 0 && values.lower >= -stray * values.upper) return {values.padded(0), ColourMap::sequential};
    if (values.lower < 0 && values.upper <= -stray * values.lower) return {values.padded(0), ColourMap::reversed};
    const double size = std::max(-values.lower, values.upper);
    return {Range{-size, size}.padded(0), ColourMap::diverging};
}

/// The range to the outer edges of the cells around the points.
Range extent(const PlasmaField& field, int axis) {
    const double lower = field.first[axis] - 0.5 * field.spacing[axis];
    return {lower, lower + field.points[axis] * field.spacing[axis]};
}

/// The same for every component, however it is staggered.
Axis space_axis(const PlasmaLayout& layout, const SnapshotFile::Field& field, int axis) {
    const double lower = field.corner[axis];
    return {axis_names[axis],
            unit_of(layout, &UnitNames::length),
            {lower, lower + layout.cells[axis] * field.spacing[axis]}};
}

Plot line_plot(const PlasmaLayout& layout, SnapshotFile::Field field, Axis values) {
    values.range = values.range.padded(field_margin);
    Plot plot{.x = space_axis(layout, field, 0), .y = values};
    plots::Line& line =
        plot.lines.emplace_back(plots::Line{.colour = plots::line_colour(0), .y = std::move(field.values)});
    for (int i = 0; i < field.points[0]; ++i) line.x.push_back(field.first[0] + i * field.spacing[0]);
    return plot;
}

Plot map_plot(const PlasmaLayout& layout, SnapshotFile::Field field, const Axis& values, int across) {
    const int x = across == 0 ? 1 : 0, y = across == 2 ? 1 : 2;
    Plot plot{.x = space_axis(layout, field, x), .y = space_axis(layout, field, y)};
    plot.equal_aspect = allows_equal_aspect(plot.x.range, plot.y.range);
    plot.map = {field.points[x], field.points[y], extent(field, x), extent(field, y), std::move(field.values), values};
    std::tie(plot.map->scale.range, plot.map->colours) = colouring(values.range);
    if (field.points.size() == 3) {
        const double at = field.first[across];
        const bool is_zero = std::abs(at) < 1e-6 * field.spacing[across];  // up to rounding
        plot.title = fmt::format("{} = {}", axis_names[across], plot.x.unit.measure(is_zero ? 0 : at));
    }
    return plot;
}

Range shown_range(const PlasmaLayout& layout, const std::vector<double>& values) {
    return layout.cells.size() == 1 ? plots::range_of(values) : coloured_range(values);
}

}  // namespace

Plot field_plot(const PlasmaLayout& layout, const std::string& component, SnapshotFile::Field field, Range values,
                int across) {
    if (layout.histograms.contains(component)) return histogram_plot(layout, component, std::move(field), values);
    Axis axis = value_axis(layout, component);
    axis.range = values.empty() ? shown_range(layout, field.values) : values;
    Plot plot = layout.cells.size() == 1 ? line_plot(layout, std::move(field), axis)
                                         : map_plot(layout, std::move(field), axis, across);
    if (const std::size_t split = component.rfind('_'); split != component.npos)
        plot.title = plots::verbatim(component.substr(0, split)) + (plot.title.empty() ? "" : ", ") + plot.title;
    return plot;
}

Panel field_panel(const PlasmaReader& run, const std::string& component, Steps steps) {
    Range values;
    for (const std::uint64_t step : steps) {
        const std::vector<double> shown = SnapshotFile(run, step).field(component).values;
        values.include(run.layout().histograms.contains(component) ? plots::range_of(shown)
                                                                   : shown_range(run.layout(), shown));
    }
    const auto plot = [&run, component, values](std::optional<std::uint64_t> step) {
        return field_plot(run.layout(), component, SnapshotFile(run, step.value()).field(component), values);
    };
    return {plot, values.lower == 0 && values.upper == 0};
}

}  // namespace trine::engine
