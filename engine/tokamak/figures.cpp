#include "engine/tokamak/figures.h"

#include <fmt/format.h>

#include <functional>
#include <numbers>
#include <numeric>

#include "engine/tokamak/triangle_map.h"
#include "particles/gyro/fit.h"

namespace trine::engine {
namespace {

using plots::Colour, plots::Figure, plots::Line, plots::line_colour, plots::Plot, plots::Range;

constexpr Colour dark{0.13f, 0.14f, 0.16f}, grey{0.55f, 0.57f, 0.6f}, pale{0.78f, 0.79f, 0.81f};
constexpr double margin = 0.04, thin = 0.6, band = 3.2, small_dot = 2.2, large_dot = 4.5;
constexpr const char *rate_unit = "v_{th}/R_0", *gap = "      ";

void add(Line& line, double x, double y) {
    line.x.push_back(x);
    line.y.push_back(y);
}

/// Breaks the line. A single point between two breaks is drawn as a dot.
void break_line(Line& line) { add(line, NAN, NAN); }

void add_dot(Line& line, double x, double y) {
    add(line, x, y);
    break_line(line);
}

void add_segment(Line& line, plots::Point from, plots::Point to) {
    add(line, from.x, from.y);
    add_dot(line, to.x, to.y);
}

void add_polygon(Line& line, const std::vector<PoloidalPoint>& corners) {
    for (const PoloidalPoint& corner : corners) add(line, corner.R, corner.Z);
    if (!corners.empty()) add_dot(line, corners.front().R, corners.front().Z);
}

Range extent(const std::vector<Line>& lines, std::vector<double> Line::*coordinate) {
    Range range;
    for (const Line& line : lines) range.include(plots::range_of(line.*coordinate));
    return range;
}

std::string measured(const char* symbol, double value, double error) {
    if (!std::isfinite(value)) return "";
    return fmt::format("{} = {}{:.3f}{}", symbol, value < 0 ? "−" : "", std::abs(value),
                       std::isfinite(error) ? fmt::format(" ± {:.3f}", error) : "");
}

/// A plot of R and Z whose ranges fit the lines.
Plot poloidal_plane(std::string title, std::vector<Line> lines) {
    return {.title = std::move(title),
            .x = {"R", {"R_0"}, extent(lines, &Line::x).padded(margin)},
            .y = {"Z", {"R_0"}, extent(lines, &Line::y).padded(margin)},
            .equal_aspect = true,
            .lines = std::move(lines)};
}

Line surfaces_of(const CrossSection& section) {
    Line line{.colour = pale, .weight = thin};
    for (const auto& surface : section.surfaces) add_polygon(line, surface);
    return line;
}

/// The largest magnitude. It is never 0, so it can be a divisor.
double peak_of(std::span<const std::complex<double>> values) {
    double peak = std::numeric_limits<double>::min();
    for (const std::complex<double> value : values) peak = std::max(peak, std::abs(value));
    return peak;
}

Plot potential_plot(const MeshRecord& mesh, const PotentialRecord& potential, int samples) {
    Plot plot = poloidal_plane("potential", {surfaces_of(mesh.section)});
    const double cell = std::max(plot.x.range.size(), plot.y.range.size()) / samples, peak = peak_of(potential.values);
    plots::Map map{int(std::ceil(plot.x.range.size() / cell)), int(std::ceil(plot.y.range.size() / cell)), plot.x.range,
                   plot.y.range};
    map.scale = {"Re Φ / max |Φ|", {}, {-1, 1}};
    map.colours = plots::ColourMap::diverging;
    std::vector<double> real;
    for (const std::complex<double> value : potential.values) real.push_back(value.real() / peak);
    sample_triangles(mesh.mesh, real, map);
    for (double& value : map.values)
        value = std::clamp(value, -1.0, 1.0);  // quadratic elements may overshoot their nodal values
    plot.map = std::move(map);
    return plot;
}

Plot harmonics_plot(const PoloidalHarmonics& harmonics) {
    constexpr double min_named = 0.15, headroom = 1.1;  // of the strongest
    const std::size_t points = harmonics.radius.size();
    const auto row = [&](std::size_t i) { return std::span(harmonics.values).subspan(i * points, points); };
    std::vector<std::size_t> strongest_first(points > 0 ? harmonics.m.size() : 0);
    std::iota(strongest_first.begin(), strongest_first.end(), 0);
    std::ranges::sort(strongest_first, std::greater{}, [&](std::size_t i) { return peak_of(row(i)); });

    Plot plot{.title = "poloidal harmonics, by m",
              .x = {"r / a", {}, plots::range_of(harmonics.radius).padded(0)},
              .y = {"|Φ_m| / max", {}, {0, headroom}}};
    Line weak{.colour = pale, .weight = thin};
    const double peak = peak_of(harmonics.values);
    for (const std::size_t i : strongest_first) {
        const int m = harmonics.m[i];
        const bool is_named = peak_of(row(i)) >= min_named * peak;
        Line& line = is_named ? plot.lines.emplace_back(Line{.colour = line_colour(std::abs(m))}) : weak;
        for (std::size_t j = 0; j < points; ++j) add(line, harmonics.radius[j], std::abs(row(i)[j]) / peak);
        if (is_named) {
            const auto top = std::ranges::max_element(line.y) - line.y.begin();
            plot.labels.push_back({fmt::format("{}{}", m < 0 ? "−" : "", std::abs(m)), line.x[top], line.y[top]});
        }
        break_line(line);
    }
    plot.lines.push_back(std::move(weak));
    std::ranges::reverse(plot.lines);
    return plot;
}

Plot history_plot(std::string title, const ModeRecord& mode, const char* quantity, std::vector<Line> lines) {
    const double end = mode.history.back().time;
    std::erase_if(lines, [](const Line& line) { return line.x.empty(); });
    return {.title = std::move(title),
            .x = {"t", {"R_0/v_{th}"}, {0, end > 0 ? end : 1}},
            .y = {quantity, {}, extent(lines, &Line::y).padded(margin)},
            .lines = std::move(lines)};
}

/// A line with the fitted slope, through the middle of the points that it was fitted to.
Line fitted_line(const Line& logarithm, double growth_rate) {
    Line line{"fit", line_colour(4), {}, {}, band};
    if (!std::isfinite(growth_rate)) return line;
    const auto count = std::ptrdiff_t(tokamak::count_fitted(logarithm.x.size()));
    const auto mean = [&](const std::vector<double>& all) { return std::reduce(all.end() - count, all.end()) / count; };
    for (const double time : {logarithm.x.end()[-count], logarithm.x.back()})
        add(line, time, mean(logarithm.y) + 2 * growth_rate * (time - mean(logarithm.x)));
    return line;
}

Plot energy_plot(const ModeRecord& mode) {
    constexpr double max_e_folds = 600;  // that a double can hold, with room to spare
    Line energy{.colour = line_colour(0)};
    for (const GyrokineticSample& at : mode.history) add(energy, at.time, at.log_energy - mode.history[0].log_energy);
    Plot plot = history_plot("field energy", mode, "ln E / E(0)", {fitted_line(energy, mode.fit.growth_rate), energy});
    Range range = plot.y.range;
    if (range.size() > max_e_folds) return plot;

    range.upper = std::max(range.upper, (1 + margin) * std::numbers::ln10);  // so that the axis has two labels
    plot.y = {"E / E(0)", {}, {std::exp(range.lower), std::exp(range.upper)}, true};
    for (Line& line : plot.lines) std::ranges::transform(line.y, line.y.begin(), [](double y) { return std::exp(y); });
    return plot;
}

Plot flow_plot(const ModeRecord& mode) {
    Line flow{.colour = line_colour(0)}, residual{"residual", line_colour(4), {}, {}, band};
    for (const GyrokineticSample& at : mode.history) add(flow, at.time, at.zonal_flow);
    if (const std::optional<double> level = mode.fit.residual_flow)
        add_segment(residual, {flow.x.back() / 2, *level}, {flow.x.back(), *level});
    return history_plot("zonal flow", mode, "flow / its start", {residual, flow});
}

std::string summary_of(const ModeRecord& mode) {
    const GyrokineticFit& fit = mode.fit;
    std::string text = fit.residual_flow ? measured("residual", *fit.residual_flow, NAN)
                                         : measured("γ", fit.growth_rate, fit.growth_rate_error);
    if (std::isfinite(fit.frequency))
        text += fmt::format("{}{} {}", gap, measured("ω", fit.frequency, fit.frequency_error), rate_unit);
    return fit.warning.empty() || text.empty() ? text : text + gap + "(a doubtful fit)";
}

Plot spectrum_plot(std::vector<const ModeRecord*> modes, const char* title, const char* symbol,
                   double GyrokineticFit::*value, double GyrokineticFit::*error) {
    constexpr double narrowest = 24;  // so that the ticks are whole numbers
    std::ranges::sort(modes, {}, &ModeRecord::n);
    Line zero{.colour = grey, .weight = thin}, curve{.colour = pale}, bars{.colour = dark, .weight = thin};
    Line sound{.colour = line_colour(0), .weight = large_dot},
        doubtful{"doubtful fit", line_colour(1), {}, {}, large_dot};
    Range numbers;
    for (const ModeRecord* mode : modes) {
        const double n = mode->n, y = mode->fit.*value, spread = mode->fit.*error;
        numbers.include(n);
        add(curve, n, y);
        add_segment(bars, {n, y - spread}, {n, y + spread});
        add_dot(mode->fit.warning.empty() ? sound : doubtful, n, y);
    }
    numbers.include(0);
    numbers.include(numbers.lower + narrowest);
    numbers = numbers.padded(margin);
    add_segment(zero, {numbers.lower, 0}, {numbers.upper, 0});
    std::vector<Line> lines{zero, curve, sound, doubtful, bars};
    std::erase_if(lines, [](const Line& line) { return line.x.empty(); });
    return {.title = title,
            .x = {"n", {}, numbers},
            .y = {symbol, {rate_unit}, extent(lines, &Line::y).padded(2 * margin)},
            .lines = std::move(lines)};
}

/// Draws the wall, the flux surfaces, and then the orbits, which cycle through the line colours.
Plot orbits_plot(const char* title, const OrbitsRecord& record, double weight,
                 const std::function<void(Line&, const Orbit&)>& trace) {
    Line wall{.colour = dark};
    add_polygon(wall, record.section.wall);
    Plot plot = poloidal_plane(title, {surfaces_of(record.section), wall});
    for (std::size_t first = 0; first < std::min(record.orbits.size(), plots::distinct_line_colours); ++first) {
        Line& line = plot.lines.emplace_back(Line{.colour = line_colour(first), .weight = weight});
        for (std::size_t i = first; i < record.orbits.size(); i += plots::distinct_line_colours)
            trace(line, record.orbits[i]);
    }
    return plot;
}

Plot paths_plot(const OrbitsRecord& record) {
    constexpr double longest_chord = 0.06, cross = 0.014;  // of the plot's width
    Range across;
    for (const PoloidalPoint& corner : record.section.wall) across.include(corner.R);
    Plot plot = orbits_plot("paths", record, 1, [&](Line& line, const Orbit& orbit) {
        const bool only_its_ends = orbit.path.size() <= 2;
        const double longest = only_its_ends ? 0 : longest_chord * across.size();
        for (const OrbitPoint& at : orbit.path) {
            // A line between distant points would show where the ion never was.
            if (!line.x.empty() && std::hypot(at.R - line.x.back(), at.Z - line.y.back()) > longest) break_line(line);
            add(line, at.R, at.Z);
        }
        break_line(line);
    });

    Line losses{.colour = dark, .weight = 1.3};
    const double arm = cross * across.size();
    for (const Orbit& orbit : record.orbits) {
        if (!orbit.lost || orbit.path.empty()) continue;
        const OrbitPoint& end = orbit.path.back();
        for (const double rise : {-arm, arm})
            add_segment(losses, {end.R - arm, end.Z - rise}, {end.R + arm, end.Z + rise});
    }
    if (!losses.x.empty()) plot.title += ", with × where one is lost";
    plot.lines.push_back(std::move(losses));
    return plot;
}

}  // namespace

Figure mode_figure(const std::string& title, const MeshRecord& mesh, const ModeRecord& mode,
                   const PotentialRecord& potential, int samples) {
    Plot history = mode.n == 0 ? flow_plot(mode) : energy_plot(mode);
    if (potential.at.step < mode.history.back().step) history.cursor = potential.at.time;
    return {fmt::format("{}{}n = {}{}t = {:.4g}", title, gap, mode.n, gap, potential.at.time),
            summary_of(mode),
            {potential_plot(mesh, potential, samples), harmonics_plot(potential.harmonics), std::move(history)}};
}

Figure spectrum_figure(const std::string& title, std::span<const ModeRecord> modes) {
    using Fit = GyrokineticFit;
    std::vector<const ModeRecord*> waves;
    for (const ModeRecord& mode : modes) {
        if (mode.n != 0) waves.push_back(&mode);
    }
    return {title,
            "bars are standard errors",
            {spectrum_plot(waves, "growth rate", "γ", &Fit::growth_rate, &Fit::growth_rate_error),
             spectrum_plot(waves, "frequency", "ω", &Fit::frequency, &Fit::frequency_error)}};
}

Figure orbits_figure(const std::string& title, const OrbitsRecord& record) {
    const auto dot_punctures = [](Line& line, const Orbit& orbit) {
        for (const OrbitPoint& at : orbit.punctures) add_dot(line, at.R, at.Z);
    };
    return {title,
            fmt::format("{} of {} lost", std::ranges::count_if(record.orbits, &Orbit::lost), record.orbits.size()),
            {paths_plot(record), orbits_plot("Poincaré section at φ = 0", record, small_dot, dot_punctures)}};
}

}  // namespace trine::engine
