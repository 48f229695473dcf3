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

using NameOf = std::function<std::string(const std::string& column)>;

/// A line for each column that `name_of` gives a name.
std::vector<Line> read_lines(const HistorySource& source, const NameOf& name_of) {
    std::vector<Line> lines;
    for (const Column& column : source.columns) lines.push_back({name_of(column.name)});
    source.read([&](const History& history) {
        for (std::size_t i = 0; i < lines.size(); ++i) {
            if (lines[i].name.empty()) continue;
            lines[i].x.insert(lines[i].x.end(), history.values[0].begin(), history.values[0].end());
            lines[i].y.insert(lines[i].y.end(), history.values[i].begin(), history.values[i].end());
        }
    });
    std::erase_if(lines, [](const Line& line) { return line.name.empty(); });
    return lines;
}

std::vector<Line> read_positive_lines(const HistorySource& source, const NameOf& name_of) {
    std::vector<Line> lines = read_lines(source, name_of);
    std::erase_if(lines, [](const Line& line) { return !(plots::range_of(line.y).upper > 0); });
    return lines;
}

Range linear_range(const std::vector<Line>& lines) {
    Range range;
    for (const Line& line : lines) range.include(plots::range_of(line.y));
    return (range.empty() ? Range{0, 0} : range).padded(history_margin);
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

Panel panel_of(const HistorySource& source, const std::string& name, const plots::Unit& unit, std::vector<Line> lines,
               bool logarithmic = true) {
    const double dt = source.layout.dt;
    const plots::Axis time{"t", unit_of(source.layout, &UnitNames::time), {0, std::max(source.end, dt)}};
    const plots::Axis size{name, unit, logarithmic ? logarithmic_range(lines) : linear_range(lines), logarithmic};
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
    const bool is_shown = column == "electric_energy" || column == "magnetic_energy" || column == "total_energy";
    return is_shown ? column.substr(0, column.size() - ending.size()) : "";
}

/// "By_2_0.abs" gives "B_y (2, 0)".
std::string mode_name(const std::string& column) {
    constexpr std::string_view ending = ".abs", start = "Ex_";
    if (column.size() <= start.size() + ending.size() || !column.ends_with(ending) || column[2] != '_') return "";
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
    const auto peak = [](const Line& line) {
        const Range range = plots::range_of(line.y);
        return std::max(-range.lower, range.upper);
    };
    while (lines.size() > plots::distinct_line_colours) lines.erase(std::ranges::min_element(lines, {}, peak));
}

Panel energy_panel(const HistorySource& source) {
    std::vector<Line> lines = read_positive_lines(source, energy_name);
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
    std::vector<Line> lines = read_positive_lines(source, mode_name);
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

Panel balance_panel(const HistorySource& source) {
    const std::map<std::string, std::string> names{
        {"total_energy", "gain in the box"}, {"energy_in", "in"}, {"energy_out", "out"}, {"energy_error", "error"}};
    std::vector<Line> lines =
        read_lines(source, [&](const std::string& column) { return names.contains(column) ? names.at(column) : ""; });
    std::vector<double>& gain = lines.front().y;
    for (const double first = gain.empty() ? 0 : gain[0]; double& energy : gain) energy -= first;
    colour_in_turn(lines);
    return panel_of(source, "energy", unit_of(source.layout, &UnitNames::energy), std::move(lines), false);
}

/// Of the columns with that prefix, those in the first one's unit.
std::optional<Panel> columns_panel(const HistorySource& source, const std::string& prefix) {
    const auto matches = [&](const std::string& column) {
        return column == prefix || column.starts_with(prefix + '.');
    };
    const auto first = std::ranges::find_if(source.columns, matches, &Column::name);
    if (first == source.columns.end()) return std::nullopt;
    std::vector<Line> lines = read_lines(source, [&](const std::string& column) {
        if (!matches(column) || std::ranges::find(source.columns, column, &Column::name)->unit != first->unit)
            return std::string();
        return plots::verbatim(column == prefix ? column : column.substr(prefix.size() + 1));
    });
    keep_strongest(lines);
    colour_in_turn(lines);
    return panel_of(source, plots::verbatim(prefix), plotted_unit(source.layout, first->unit), std::move(lines), false);
}

}  // namespace

HistorySource history_of(const PlasmaReader& run) {
    return {run.layout(), run.columns(), run.layout().dt * (double(run.rows()) - 1),
            std::bind_front(&PlasmaReader::read, &run)};
}

std::vector<std::string> history_plot_names(std::span<const Column> columns) {
    std::vector<std::string> names{"energy"};
    for (const Column& column : columns) {
        std::string name = !mode_name(column.name).empty() ? "modes" : column.name == "energy_error" ? "balance" : "";
        for (const char* group : {"number.", "probe.", "track."}) {
            if (column.name.starts_with(group)) name = column.name.substr(0, column.name.rfind('.'));
        }
        if (!name.empty() && std::ranges::count(names, name) == 0) names.push_back(name);
    }
    return names;
}

std::optional<Panel> history_panel(const HistorySource& source, const std::string& name) {
    if (name == "energy") return energy_panel(source);
    if (name == "modes") return modes_panel(source);
    if (name == "balance" && std::ranges::count(source.columns, "energy_error", &Column::name) > 0)
        return balance_panel(source);
    return columns_panel(source, name);
}

}  // namespace trine::engine
