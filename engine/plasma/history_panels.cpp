#include "engine/plasma/panels.h"

namespace trine::engine {
namespace {

using plots::Line, plots::Plot, plots::Range;

constexpr double dips = 0.02;      // the fraction of a line's points that may fall below the axis, as near its zeros
constexpr double deepest = 1e-12;  // the axis's lowest end, as a fraction of the highest value
constexpr double min_ratio = 100;  // from the axis's lower end to its upper, so that it has two labels
constexpr double history_margin = 0.04;
constexpr plots::Colour band_colour{0.78f, 0.79f, 0.81f};
constexpr double band_weight = 3.2;

/// A line for each column that `name_of` gives a name, and that has a positive value.
std::vector<Line> read_lines(const HistorySource& source, std::string (*name_of)(const std::string&)) {
    std::vector<Line> lines;
    for (const Column& column : source.columns) lines.push_back({name_of(column.name)});
    source.read([&](const History& history) {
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
    const double lacking = std::max(0.0, std::log10(min_ratio) - decades.size());
    decades = {std::max(decades.lower - lacking / 2, decades.upper + std::log10(deepest)), decades.upper + lacking / 2};
    decades = decades.padded(history_margin);
    return {std::pow(10, decades.lower), std::pow(10, decades.upper)};
}

Panel panel_of(const HistorySource& source, const char* name, const plots::Unit& unit, std::vector<Line> lines) {
    const double dt = source.layout.dt;
    const plots::Axis time{"t", unit_of(source.layout, &UnitNames::time), {0, std::max(source.end, dt)}};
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

/// Keeps the lines with the highest peaks, as many as there are distinct colours, in their order.
void keep_strongest(std::vector<Line>& lines) {
    const auto peak = [](const Line& line) { return std::ranges::max(line.y); };
    while (lines.size() > plots::distinct_line_colours) lines.erase(std::ranges::min_element(lines, {}, peak));
}

HistorySource source_of(const PlasmaReader& run) {
    return {run.layout(), run.columns(), run.layout().dt * (double(run.rows()) - 1),
            std::bind_front(&PlasmaReader::read, &run)};
}

}  // namespace

Panel energy_panel(const PlasmaReader& run) { return energy_panel(source_of(run)); }
Panel modes_panel(const PlasmaReader& run) { return modes_panel(source_of(run)); }

Panel energy_panel(const HistorySource& source) {
    std::vector<Line> lines = read_lines(source, energy_name);
    colour_in_turn(lines);
    if (!lines.empty()) {
        // The last line is the total. It is drawn as a band behind the others, since one of them often nearly equals
        // it.
        lines.back().colour = band_colour;
        lines.back().weight = band_weight;
        std::rotate(lines.begin(), lines.end() - 1, lines.end());
    }
    return panel_of(source, "energy", unit_of(source.layout, &UnitNames::energy), std::move(lines));
}

Panel modes_panel(const HistorySource& source) {
    std::vector<Line> lines = read_lines(source, mode_name);
    const auto is_magnetic = [](const Line& line) { return line.name.starts_with('B'); };
    const bool only_magnetic = !lines.empty() && std::ranges::all_of(lines, is_magnetic);
    for (Line& line : lines) {
        if (only_magnetic || !is_magnetic(line)) continue;
        // c B is in the unit of E.
        line.name = fmt::format("c{}", line.name);
        for (double& value : line.y) value *= source.layout.si ? particles::si::c : 1;
    }
    keep_strongest(lines);
    colour_in_turn(lines);
    return panel_of(source, "amplitude",
                    unit_of(source.layout, only_magnetic ? &UnitNames::magnetic : &UnitNames::electric),
                    std::move(lines));
}

}  // namespace trine::engine
