#include "particles/deck/deck.h"

#include "particles/deck/readers.h"

namespace trine::particles {
namespace {

Deck read_text(std::string text, std::string source, const std::vector<std::string>& settings, const DeckFiles& files) {
    Deck deck{.source = std::move(source), .text = std::move(text), .settings = settings};
    const toml::table toml = parse_toml(deck.text, deck.source, settings);
    const TableReader table(toml, "");
    table.allow_only(Words{"plasma", "constants", "grid", "time", "species", "fields", "external", "laser", "window",
                           "output", "current", "electrodes", "injection", "gas", "collisions", "histogram"});

    const Constants constants = read_constants(table);
    Section root(table, constants);
    read_method(root, deck);
    read_window(root, deck);
    read_grid(root, deck);
    read_background(root, deck);
    read_time(root, deck);
    read_species(root, deck, files);
    read_ionisation(root, deck);
    read_injections(root, deck);
    read_collisions(root, deck, files);
    require_particles(root, deck);
    choose_corrector(root, deck);
    read_fields(root, deck);
    read_lasers(root, deck);
    read_output(root, deck);
    read_diagnostics(root, deck);
    require_set_constants_used(table, deck.text, settings);
    return deck;
}

}  // namespace

std::filesystem::path find_file(const Value& value, const std::string& key, const DeckFiles& files, Deck& deck) {
    if (value.text().empty()) throw value.error("must be the name of a file, in quotes");
    return deck.files[key] = files.locate ? files.locate(key, value.text())
                                          : std::filesystem::path(deck.source).parent_path() / value.text();
}

std::optional<double> MomentumDistribution::common_speed() const {
    const auto x = drift[0].constant(), y = drift[1].constant(), z = drift[2].constant();
    if (x == 0.0) return 0;
    if (!x || !y || !z) return std::nullopt;
    return *x / std::hypot(1.0, std::hypot(*x, *y, *z));
}

double Injection::entry_speed(const Point& point) const {
    Point u = drift_at(point);
    u[wall.axis] = std::hypot(u[wall.axis], thermal[wall.axis](point));
    return u[wall.axis] / std::hypot(1.0, std::hypot(u[0], u[1], u[2]));
}

Deck read_deck(const std::filesystem::path& file, const std::vector<std::string>& settings, const DeckFiles& files) {
    return read_text(read_toml_text(file), file.string(), settings, files);
}

Deck parse_deck(std::string_view text, const std::vector<std::string>& settings) {
    return read_text(std::string(text), "deck", settings, {});
}

}  // namespace trine::particles
