#include "engine/plasma/panels.h"

namespace trine::engine {
namespace {

constexpr double faintest_bin = 1e-6, histogram_margin = 0.05;  // of the peak, and of the axis

/// A formula that is just one of a particle's quantities has that quantity's unit.
plots::Axis binned_axis(const PlasmaLayout& layout, const std::string& formula, const SnapshotFile::Field& bins,
                        int axis) {
    const plots::Range range{bins.corner[axis], bins.corner[axis] + bins.points[axis] * bins.spacing[axis]};
    if (formula == "energy") return {"kinetic energy", unit_of(layout, &UnitNames::temperature), range};
    if (formula == "x" || formula == "y" || formula == "z")
        return {formula, unit_of(layout, &UnitNames::length), range};
    if (formula == "ux" || formula == "uy" || formula == "uz") return {"p_" + formula.substr(1), {"mc"}, range};
    return {plots::verbatim(formula), {}, range};
}

/// Logarithmic, unless a weight makes some bin negative.
plots::Axis count_axis(const plots::Range& values) {
    if (values.lower < 0 || values.upper <= 0) return {"f", {}, values.padded(histogram_margin)};
    return {"f", {}, {std::max(values.lower / 2, faintest_bin * values.upper), 2 * values.upper}, true};
}

}  // namespace

plots::Plot histogram_plot(const PlasmaLayout& layout, const std::string& name, SnapshotFile::Field bins,
                           plots::Range values) {
    const std::vector<std::string>& formulas = layout.histograms.at(name);
    const plots::Axis counts = count_axis(values.empty() ? plots::range_of(bins.values) : values);
    plots::Plot plot{.title = plots::verbatim(name), .x = binned_axis(layout, formulas[0], bins, 0), .y = counts};
    if (formulas.size() == 2) {
        plot.y = binned_axis(layout, formulas[1], bins, 1);
        plot.map = {bins.points[0], bins.points[1], plot.x.range, plot.y.range, std::move(bins.values), counts};
        return plot;
    }
    plots::Line& steps = plot.lines.emplace_back(plots::Line{.colour = plots::line_colour(0)});
    for (int i = 0; i < bins.points[0]; ++i) {
        for (const int edge : {i, i + 1}) {
            steps.x.push_back(bins.corner[0] + edge * bins.spacing[0]);
            steps.y.push_back(std::max(bins.values[i], counts.range.lower));
        }
    }
    return plot;
}

}  // namespace trine::engine
