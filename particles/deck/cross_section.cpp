#include "particles/deck/cross_section.h"

#include <algorithm>
#include <cmath>

#include "foundation/error.h"
#include "foundation/text/decimal.h"
#include "foundation/text/text_file.h"

namespace trine::particles {
namespace {

constexpr TextFormat cross_section_format{.name = "a table of cross-sections", .max_mebibytes = 16};
constexpr double largest_area = 1e-14, highest_energy = 1e15;

std::vector<std::string_view> pieces(std::string_view text, std::string_view separators) {
    std::vector<std::string_view> found;
    for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
        end = std::min(text.find_first_of(separators, start), text.size());
        found.push_back(text.substr(start, end - start));
    }
    return found;
}

/// The numbers that a line begins with. A comma is a decimal mark in quotes, and where a semicolon or a tab parts the
/// columns.
std::vector<double> leading_numbers(std::string line) {
    if (line.find_first_of(";\t") != line.npos && line.find('.') == line.npos) std::ranges::replace(line, ',', '.');
    for (bool is_quoted = false; char& letter : line) {
        is_quoted ^= letter == '"';
        if (is_quoted && letter == ',') letter = '.';
    }
    std::vector<double> numbers;
    for (const std::string_view word : pieces(line, " ,;\t\"")) {
        if (word.empty()) continue;
        const std::optional<double> number = parse_decimal(word);
        if (!number) break;
        numbers.push_back(*number);
    }
    return numbers;
}

bool is_rule(std::string_view line) { return line.starts_with("-----"); }

bool names_energy_last(std::string_view header) {
    const std::size_t energy = header.find("nergy");
    return energy != header.npos && header.find_first_of(",;\t") < energy && !header.starts_with('#');
}

void add_point(CrossSection& table, double energy, double area, std::string_view place) {
    if (!(energy >= 0 && energy <= highest_energy)) throw input_error("{} has an energy of {:g} eV", place, energy);
    if (!table.energies.empty() && energy < table.energies.back()) {
        throw input_error("{}: the energy falls from {:g} to {:g}; give one process, in order of energy", place,
                          table.energies.back(), energy);
    }
    if (!(area >= 0 && area <= largest_area)) {
        throw input_error("{} has a cross-section of {:g} at {:g} eV; it must be in m^2, from 0 to {:g}", place, area,
                          energy, largest_area);
    }
    table.energies.push_back(energy);
    table.areas.push_back(area);
}

}  // namespace

CrossSection read_cross_section(const std::filesystem::path& file) {
    const std::string text = read_text_file(file, cross_section_format);
    const std::vector<std::string_view> lines = pieces(text, "\n");
    // LXCat's table lies between two rules, and its header has numbers too.
    const auto rules = std::ranges::count_if(lines, is_rule);
    if (rules > 3) throw input_error("{} has {} processes; give each its own file", file.string(), rules / 2);
    const bool has_rules = rules > 1;
    bool is_in_table = !has_rules;
    int energy_column = 0;
    CrossSection table;
    for (std::size_t i = 0; i < lines.size(); ++i) {
        if (has_rules && is_rule(lines[i])) is_in_table = !is_in_table;
        const std::vector<double> numbers = leading_numbers(std::string(lines[i]));
        const bool is_blank = lines[i].find_first_not_of(" ,;\t\"") == text.npos;
        if (!is_in_table || is_blank || is_rule(lines[i]) || lines[i].starts_with('#')) continue;
        if (numbers.empty() && table.energies.empty()) {
            energy_column = int(names_energy_last(lines[i]));
            continue;
        }
        const std::string place = fmt::format("{}:{}", file.string(), i + 1);
        if (numbers.size() != 2)
            throw input_error("{} must have two numbers: the energy in eV, and the cross-section in m^2", place);
        add_point(table, numbers[energy_column], numbers[1 - energy_column], place);
    }
    if (table.energies.empty()) throw input_error("{} has no rows of an energy and a cross-section", file.string());
    return table;
}

CrossSection tabulate_cross_section(const Formula& formula, double threshold) {
    constexpr int lowest_decade = -4, highest_decade = 6, points_per_decade = 50;
    CrossSection table;
    for (int i = lowest_decade * points_per_decade; i <= highest_decade * points_per_decade; ++i) {
        const double energy = threshold + std::pow(10, double(i) / points_per_decade);
        add_point(table, energy, formula({}, {.energy = energy}), formula.source());
    }
    return table;
}

}  // namespace trine::particles
