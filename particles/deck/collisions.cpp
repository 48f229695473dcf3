#include "particles/deck/collisions.h"

#include <algorithm>

#include "particles/deck/readers.h"

namespace trine::particles {
namespace {

constexpr std::size_t max_gas_collisions = 64;
constexpr double max_threshold = 1e5;

Gas read_gas(Section& all, const std::string& name, const Deck& deck) {
    Section section =
        all.named_section(name, "a gas has a name, as in [gas.helium]", {"density", "mass", "temperature"});
    Gas gas{name, section.need("density", "that of its atoms").not_negative(deck.dimensions),
            read_mass(section.need("mass", "that of an atom, in electron masses"))};
    if (deck.window_start && !gas.density.constant())
        throw section.error("density", "must be uniform in a moving window");
    constexpr double hottest = 0.01;  // of the atom's rest energy, since its thermal speed is not relativistic
    const Value temperature = section.need("temperature", deck.si ? "in eV: 0.02585 is 300 K" : "in m_e c^2");
    gas.temperature = temperature.number(0, hottest * gas.mass * deck.rest_energy()) / deck.rest_energy();
    return gas;
}

int read_colliding_species(const Value& value, const Deck& deck) {
    const int index = read_species_name(value, deck);
    if (deck.species[index].tracer || deck.species[index].charge == 0)
        throw value.error("names {}, and tracers and neutral species have no Coulomb collisions", value.text());
    return index;
}

void read_coulomb(Section& section, Deck& deck) {
    for (const char* key : {"gas", "cross_section", "file", "threshold", "ions"})
        section.refuse(key, "is only for collisions with a gas");
    const Value names = section.need("species", "a list of the species that collide");
    std::vector<int> species;
    for (const Value& item : names.items()) species.push_back(read_colliding_species(item, deck));
    if (species.empty() || species.size() > 2) throw names.error("must name one species, or two");
    std::ranges::sort(species);
    CoulombCollision collision{{species.front(), species.back()}};
    if (std::ranges::count(deck.coulomb_collisions, collision.species, &CoulombCollision::species) > 0)
        throw names.error("collide in an earlier table already");
    if (const auto logarithm = section.find("coulomb_log")) collision.logarithm = logarithm->positive();
    deck.coulomb_collisions.push_back(collision);
}

int read_gas_name(const Value& value, const Deck& deck) {
    if (deck.gases.empty()) throw value.error("must name a gas, and the deck has no table such as [gas.helium]");
    std::vector<std::string_view> names;
    for (const Gas& gas : deck.gases) names.emplace_back(gas.name);
    return value.index_in(names);
}

int read_ions(const Value& value, Species& electrons, Deck& deck) {
    const int index = read_species_name(value, deck);
    Species& ions = deck.species[index];
    if (ions.charge != 1) throw value.error("must have a charge of 1");
    if (electrons.tracer != ions.tracer) throw value.error("must be tracers just if the electrons are");
    if (!electrons.positions.empty() || !ions.positions.empty()) throw value.error("cannot go with single tracers");
    electrons.has_source = ions.has_source = true;
    return index;
}

GasCollision read_gas_collision(Section& section, const std::string& name, GasProcess process, const DeckFiles& files,
                                Deck& deck) {
    section.refuse("coulomb_log", "is only for Coulomb collisions");
    const Value species = section.need("species", "the one that collides");
    GasCollision collision{process, read_species_name(species, deck),
                           read_gas_name(section.need("gas", "the name of a [gas.NAME]"), deck)};
    if (process == GasProcess::excitation || process == GasProcess::ionisation) {
        collision.threshold =
            section.need("threshold", "the energy that is lost, in eV").number(0, max_threshold, "eV");
    } else {
        section.refuse("threshold", "is only for excitation and ionisation");
    }
    if (process == GasProcess::ionisation) {
        require_electrons(species, deck.species[collision.species]);
        collision.ions =
            read_ions(section.need("ions", "the species that receives them"), deck.species[collision.species], deck);
        constexpr double lightest_fragment = 1e-3;
        if (deck.species[collision.ions].mass < lightest_fragment * deck.gases[collision.gas].mass)
            throw section.error("ions", "are far lighter than the gas's atoms; give that species its mass");
    } else {
        section.refuse("ions", "is only for ionisation");
    }
    if (const std::optional<Value> file = section.either("cross_section", "file").second) {
        collision.cross_section = read_cross_section(find_file(*file, "collisions." + name + ".file", files, deck));
    } else {
        const Value formula = section.need("cross_section", "in m^2, as a formula of energy, unless a `file` has it");
        collision.cross_section = tabulate_cross_section(formula.profile(0, {"energy"}), collision.threshold);
    }
    return collision;
}

}  // namespace

void read_collisions(Section& root, Deck& deck, const DeckFiles& files) {
    Section gases = root.section("gas"), all = root.section("collisions");
    for (const std::string& name : gases.keys()) deck.gases.push_back(read_gas(gases, name, deck));
    for (const std::string& name : all.keys()) {
        Section section =
            all.named_section(name, "collisions have a name, as in [collisions.elastic]",
                              {"type", "species", "coulomb_log", "gas", "cross_section", "file", "threshold", "ions"});
        const Value type = section.need("type", "coulomb, elastic, backscatter, excitation or ionisation");
        const auto process = type.choice<GasProcess>({"elastic", "backscatter", "excitation", "ionisation", "coulomb"});
        if (type.text() == "coulomb") {
            read_coulomb(section, deck);
            continue;
        }
        if (deck.gas_collisions.size() == max_gas_collisions)
            throw root.error("collisions", fmt::format("may have {} tables for gases", max_gas_collisions));
        deck.gas_collisions.push_back(read_gas_collision(section, name, process, files, deck));
    }
}

}  // namespace trine::particles
