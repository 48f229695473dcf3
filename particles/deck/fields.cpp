// [fields], [external], [current.NAME] and [electrodes]: the fields and sources that the particles do not make.
#include <algorithm>

#include "particles/deck/readers.h"

namespace trine::particles {
namespace {

std::array<Formula, 6> read_e_and_b(Section& root, std::string_view key, int dimensions, Words arguments) {
    Section section = root.section(key, {"E", "B"});
    std::array<Formula, 6> components;
    if (const auto e = section.find("E")) std::ranges::copy(e->profiles(dimensions, arguments), components.begin());
    if (const auto b = section.find("B")) std::ranges::copy(b->profiles(dimensions, arguments), components.begin() + 3);
    return components;
}

void read_currents(Section& root, Deck& deck) {
    if (deck.solver == Solver::electrostatic) root.refuse("current", only_electromagnetic);
    if (deck.window_start) root.refuse("current", "needs a box that stays, and so no moving window");
    Section all = root.section("current");
    for (const std::string& name : all.keys()) {
        Section section = all.named_section(name, "a current has a name, as in [current.antenna]", {"j", "envelope"});
        deck.currents.push_back({name, section.need("j", "three profiles of current density").profiles(deck.dimensions),
                                 section.need("envelope", "a factor on j, as a formula of t").waveform()});
    }
}

void read_electrodes(Section& root, Deck& deck) {
    if (deck.solver != Solver::electrostatic) root.refuse("electrodes", "is only for the electrostatic solver");
    Section section = root.section("electrodes", {"x_lower", "x_upper", "y_lower", "y_upper", "z_lower", "z_upper"});
    for (int index = 0; index < Wall::count; ++index) {
        const Wall wall = Wall::at(index);
        const std::optional<Value> potential = section.find(wall.name());
        if (!potential) continue;
        if (deck.axes[wall.axis].periodic()) throw potential->error("must be a conducting wall; see grid.fields");
        deck.electrodes.push_back({wall, potential->waveform()});
    }
}

}  // namespace

void read_fields(Section& root, Deck& deck) {
    if (deck.solver == Solver::electrostatic)
        root.refuse("fields", fmt::format("{}; [external] serves both", only_electromagnetic));
    deck.initial = read_e_and_b(root, "fields", deck.dimensions, {});
    deck.external = root.constants().contains("t") ? read_e_and_b(root, "external", deck.dimensions, {})
                                                   : read_e_and_b(root, "external", deck.dimensions, {"t"});
    read_currents(root, deck);
    read_electrodes(root, deck);
}

}  // namespace trine::particles
