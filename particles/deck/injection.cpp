// [injection.NAME]: a flux of particles through a wall.
#include "particles/deck/readers.h"

namespace trine::particles {
namespace {

constexpr double min_per_step = 1e-6, max_per_step = 1 << 20;

Injection read_injection(Section section, Deck& deck) {
    const Value name = section.need("species", "the name of the species to inject");
    const int index = read_species_name(name, deck);
    Species& species = deck.species[index];
    if (!species.positions.empty()) throw name.error("has single tracers, which have no weight");
    species.has_source = true;

    const Value wall = section.need("wall", "where the particles enter, such as \"x_lower\"");
    Injection injection{read_momenta(section, deck, species.mass), index, read_wall(wall, deck)};
    if (!section.find("drift")) injection.drift = species.drift;
    if (!section.find("thermal") && !section.find("temperature"))
        injection.thermal = species.thermal, injection.has_temperature = species.has_temperature;
    const bool is_open = deck.axes[injection.wall.axis].fields[injection.wall.end] == FieldBoundary::absorbing;
    if (is_open && species.charge != 0 && !species.tracer)
        throw wall.error("must be conducting, so that a current can bring the charge; see grid.fields");
    injection.flux =
        section.need("flux", "the particles for a unit of area and time").not_negative(deck.dimensions, {"t"});
    if (const auto per_step = section.find("per_step"))
        injection.per_step = per_step->number(min_per_step, max_per_step);
    return injection;
}

}  // namespace

void read_injections(Section& root, Deck& deck) {
    if (deck.window_start) root.refuse("injection", "needs walls that stay, and so no moving window");
    Section all = root.section("injection");
    for (const std::string& name : all.keys()) {
        deck.injections.push_back(read_injection(
            all.named_section(name, "an injection has a name, as in [injection.cathode]",
                              {"species", "wall", "flux", "per_step", "drift", "thermal", "temperature"}),
            deck));
    }
}

}  // namespace trine::particles
