#include "engine/plasma/panels.h"

namespace trine::engine {
namespace {

using plots::Line, plots::Plot, plots::Range;

constexpr double dips = 0.02;        // the share of a line that may fall below the axis, as at its zeros
constexpr double deepest = 1e-12;    // of the highest value
constexpr double least_ratio = 100;  // from the axis's lower end to its upper, so that it has two labels
constexpr double margin = 0.04;
constexpr plots::Colour band_colour{0.78f, 0.79f, 0.81f};
constexpr double band_weight = 3.2;

/// A line for each column that `name_of` gives a name, unless it is never positive.
std::vector<Line> read_lines(const PlasmaReader& run, std::string (*name_of)(const std::string&)) {
    std::vector<Line> lines;
    for (const Column& column : run.columns()) lines.push_back({name_of(column.name)});
    run.read([&](const History& history) {
        for (std::size_t i = 0; i < lines.size(); ++i) {
            if (lines[i].name.empty()) continue;
            lines[i].x.insert(lines[i].x.end(), history.values[0].begin(), history.values[0].end());
            lines[i].y.insert(lines[i].y.end(), history.values[i].begin(), history.values[i].end());
        }
    });
    std::erase_if(lines, [](const Line& line) { return !(plots::range_of(line.y).upper > 0); });
    return lines;
}

Range logarithmic_range(const std::vector<Line>& lines) {
    Range decades;
    for (const Line& line : lines) {
        std::vector<double> logarithms;
        for (const double value : line.y) logarithms.push_back(std::log10(value));
        decades.include({plots::range_of(logarithms, dips).lower, plots::range_of(logarithms).upper});
    }
    if (decades.empty()) decades = {0, 0};
    const double lacking = std::max(0.0, std::log10(least_ratio) - decades.size());
    decades = {std::max(decades.lower - lacking / 2, decades.upper + std::log10(deepest)), decades.upper + lacking / 2};
    decades = decades.padded(margin);
    return {std::pow(10, decades.lower), std::pow(10, decades.upper)};
}

Panel panel_of(const PlasmaReader& run, const char* name, const plots::Unit& unit, std::vector<Line> lines) {
    const double dt = run.outline().dt, end = dt * double(std::max<std::size_t>(run.rows(), 2) - 1);
    const plots::Axis time{"t", unit_of(run, &UnitNames::time), {0, end}};
    const plots::Axis size{name, unit, logarithmic_range(lines), true};
    const Plot still{.x = time, .y = size, .lines = std::move(lines)};

    const auto plot = [still, dt](std::optional<std::uint64_t> step) {
        Plot marked = still;
        if (step) marked.cursor = double(*step) * dt;
        return marked;
    };
    return {plot, still.lines.empty()};
}

std::string energy_name(const std::string& column) {
    constexpr std::string_view kinetic = "kinetic_energy.", ending = "_energy";
    if (column.starts_with(kinetic)) return plots::verbatim(column.substr(kinetic.size()));
    return column.ends_with(ending) && column != "field_energy" ? column.substr(0, column.size() - ending.size()) : "";
}

/// "By_2_0.abs" gives "B_y (2, 0)".
std::string mode_name(const std::string& column) {
    constexpr std::string_view ending = ".abs", start = "Ex_";
    if (!column.ends_with(ending) || column.starts_with("kinetic") || column.size() <= start.size() + ending.size())
        return "";
    std::string waves;
    for (const char letter : column.substr(start.size(), column.size() - start.size() - ending.size()))
        waves += letter == '_' ? ", " : letter == '-' ? "−" : std::string{letter};
    return fmt::format("{}_{} ({})", column[0], column[1], waves);
}

void colour_in_turn(std::vector<Line>& lines) {
    for (std::size_t i = 0; i < lines.size(); ++i) lines[i].colour = plots::line_colour(i);
}

/// As many as have colours of their own, in their order.
void keep_strongest(std::vector<Line>& lines) {
    const auto peak = [](const Line& line) { return std::ranges::max(line.y); };
    while (lines.size() > plots::distinct_line_colours) lines.erase(std::ranges::min_element(lines, {}, peak));
}

}  // namespace

Panel energy_panel(const PlasmaReader& run) {
    std::vector<Line> lines = read_lines(run, energy_name);
    colour_in_turn(lines);
    if (!lines.empty()) {
        // The total comes last. It is a band behind the rest, since one of them is often nearly all of it.
        lines.back().colour = band_colour;
        lines.back().weight = band_weight;
        std::rotate(lines.begin(), lines.end() - 1, lines.end());
    }
    return panel_of(run, "energy", unit_of(run, &UnitNames::energy), std::move(lines));
}

Panel modes_panel(const PlasmaReader& run) {
    std::vector<Line> lines = read_lines(run, mode_name);
    const auto is_magnetic = [](const Line& line) { return line.name.starts_with('B'); };
    const bool only_magnetic = !lines.empty() && std::ranges::all_of(lines, is_magnetic);
    for (Line& line : lines) {
        if (only_magnetic || !is_magnetic(line)) continue;
        // c B is in the unit of E.
        line.name = fmt::format("c{}", line.name);
        for (double& value : line.y) value *= run.outline().si ? particles::si::c : 1;
    }
    keep_strongest(lines);
    colour_in_turn(lines);
    return panel_of(run, "amplitude", unit_of(run, only_magnetic ? &UnitNames::magnetic : &UnitNames::electric),
                    std::move(lines));
}

}  // namespace trine::engine
