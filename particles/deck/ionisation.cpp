// A species' `ionisation`: its energies, and the species of its higher charge states.
#include <algorithm>

#include "particles/deck/readers.h"
#include "particles/pic/kernels/array_sizes.h"

namespace trine::particles {
namespace {

constexpr std::size_t max_levels = kernel::MAX_IONISATION_LEVELS;
constexpr double min_ionisation_energy = 0.1, max_ionisation_energy = 2e5;

/// In eV, from the neutral atom on (NIST Atomic Spectra Database).
std::vector<double> energies_of(const Value& element) {
    const std::array<std::vector<double>, 7> energies{{
        {13.598},
        {24.587, 54.418},
        {11.260, 24.383, 47.888, 64.494, 392.09, 489.99},
        {14.534, 29.601, 47.445, 77.474, 97.890, 552.07, 667.05},
        {13.618, 35.121, 54.936, 77.414, 113.90, 138.12, 739.33, 871.41},
        {21.565, 40.963, 63.423, 97.190, 126.25, 157.93, 207.27, 239.10, 1195.8, 1362.2},
        {15.760, 27.630, 40.735, 59.58, 74.84, 91.29, 124.41, 143.46, 422.60, 479.76, 540.4, 619.0, 685.5, 755.13,
         855.5, 918.38, 4120.7, 4426.2},
    }};
    return energies.at(element.index_in(Words{"H", "He", "C", "N", "O", "Ne", "Ar"}));
}

std::vector<double> read_energies(Section& section, int charge) {
    const std::optional<Value> listed = section.either("element", "energies").second;
    if (!listed) {
        const Value element = section.need("element", "a symbol such as \"N\", unless `energies` lists them in eV");
        const std::vector<double> all = energies_of(element);
        if (charge >= std::ssize(all)) throw element.error("has no electron left at a charge of {}", charge);
        return {all.begin() + charge, all.end()};
    }
    std::vector<double> energies;
    for (const Value& item : listed->items())
        energies.push_back(item.number(min_ionisation_energy, max_ionisation_energy, "eV"));
    if (energies.empty() || energies.size() > max_levels) throw listed->error("must have 1 to {} entries", max_levels);
    return energies;
}

int read_electrons(const Value& value, const Species& ions, Deck& deck) {
    const int index = read_species_name(value, deck);
    Species& electrons = deck.species[index];
    require_electrons(value, electrons);
    if (electrons.tracer != ions.tracer) throw value.error("must be tracers just if the ions are");
    electrons.has_source = true;
    return index;
}

void add_charge_states(Section& keys, int first_state, Deck& deck) {
    const Species first = deck.species[first_state];
    constexpr double highest_charge = 200;
    if (first.charge < 0 || first.charge > highest_charge || first.charge != std::round(first.charge))
        throw keys.error("ionisation", "needs a charge that is a whole number, and not negative");
    if (!first.positions.empty()) throw keys.error("ionisation", "needs a density or a bunch");
    Section section = keys.section("ionisation", {"element", "energies", "electrons"});
    const std::vector<double> energies = read_energies(section, int(first.charge));
    const int electrons = read_electrons(section.need("electrons", "the species that receives them"), first, deck);

    for (int level = 0, state = first_state; level < std::ssize(energies); ++level) {
        const int next_state = int(deck.species.size());
        deck.species[state].ionisation = {{energies.begin() + level, energies.end()}, next_state, electrons};
        const int charge = int(first.charge) + level + 1;
        const std::string name = fmt::format("{}_{}", first.name, charge);
        if (std::ranges::count(deck.species, name, &Species::name) > 0)
            throw keys.error("ionisation", fmt::format("makes a species {}, and the deck has one; rename that", name));
        deck.species.push_back({.name = name,
                                .charge = double(charge),
                                .mass = first.mass,
                                .per_cell = first.per_cell,
                                .tracer = first.tracer,
                                .has_source = true,
                                .level = level + 1});
        state = next_state;
    }
}

}  // namespace

void require_electrons(const Value& name, const Species& species) {
    constexpr double mass_tolerance = 1e-3;  // for a formula with a rounded mass in kilograms
    if (species.charge == -1 && std::abs(species.mass - 1) <= mass_tolerance) return;
    throw name.error(
        "must name electrons, of charge -1 and mass 1, since ionisation frees those; {} has charge {:g} and mass {:g}. "
        "For a reduced mass ratio, make the ions lighter",
        species.name, species.charge, species.mass);
}

void read_ionisation(Section& root, Deck& deck) {
    for (int s = 0, given = int(deck.species.size()); s < given; ++s) {
        Section keys = root.section("species").section(deck.species[s].name);
        if (keys.find("ionisation")) add_charge_states(keys, s, deck);
    }
}

}  // namespace trine::particles
