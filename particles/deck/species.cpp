// [species.NAME]: a kind of particle, and how it fills the box.
#include "particles/deck/readers.h"

namespace trine::particles {
namespace {

constexpr std::size_t longest_name = 64;
constexpr std::int64_t max_per_cell = 1 << 24;
// These limits also catch a charge given in coulombs, or a mass in kilograms.
constexpr double min_charge = 1e-9, max_charge = 1e9, min_mass = 1e-9, max_mass = 1e24;
constexpr double max_u = 1e7;  // and this catches most speeds given in m/s

/// A profile that varies is checked where it is sampled.
Formula not_negative(const Value& value, int dimensions) {
    const Formula profile = value.profile(dimensions);
    if (profile.constant().value_or(0) < 0) throw value.error("must not be negative, and is {:g}", *profile.constant());
    return profile;
}

void check_u(const std::array<Formula, 3>& components) {
    for (const Formula& u : components) {
        if (std::abs(u.constant().value_or(0)) <= max_u) continue;
        throw input_error("{} gives u = gamma v / c = {:g}, and the most is {:g}; u has no unit, even in SI",
                          u.source(), *u.constant(), max_u);
    }
}

double read_charge(const Value& value) {
    const double charge = value.number();
    if (charge == 0 || (std::abs(charge) >= min_charge && std::abs(charge) <= max_charge)) return charge;
    throw value.error("must be 0, or from {:g} to {:g} elementary charges of either sign, and is {:g}", min_charge,
                      max_charge, charge);
}

/// The spread of u is sqrt(T / m c^2).
Formula spread_at(const Value& temperature, double rest_energy, const Constants& constants, int dimensions) {
    const std::optional<double> uniform = not_negative(temperature, dimensions).constant();
    if (uniform) return {std::sqrt(*uniform / rest_energy), temperature.place()};
    return {fmt::format("sqrt(({})/{})", temperature.text(), rest_energy), constants, grid_variables(dimensions),
            temperature.place() + "'s square root"};
}

void read_spread(Section& section, const Deck& deck, Species& species) {
    const auto [thermal, temperature] = section.either("thermal", "temperature");
    if (!thermal && !temperature) return;
    species.has_temperature = !thermal;
    const Value& given = thermal ? *thermal : *temperature;
    const std::vector<Value> items = given.items();
    if (items.size() != 1 && items.size() != 3)
        throw given.error("must have one or three entries, and has {}", items.size());

    const double rest_energy = species.mass * (deck.si ? si::electron_mass * si::c * si::c / si::e : 1);
    for (std::size_t component = 0; component < 3; ++component) {
        const Value& item = items[component % items.size()];
        species.thermal[component] = thermal ? not_negative(item, deck.dimensions)
                                             : spread_at(item, rest_energy, section.constants(), deck.dimensions);
    }
}

void read_per_cell(const Value& value, int dimensions, Species& species) {
    if (!value.is_list()) {
        species.per_cell = int(value.whole(1, max_per_cell));
        return;
    }
    const std::vector<Value> counts = value.per_axis(dimensions);
    std::array<int, 3>& lattice = species.lattice.emplace(std::array{1, 1, 1});
    for (int axis = 0; axis < dimensions; ++axis) lattice[axis] = int(counts[axis].whole(1, max_per_cell));
    const double product = double(lattice[0]) * lattice[1] * lattice[2];
    if (product > max_per_cell) throw value.error("makes {:.0f} in a cell, and the most is {}", product, max_per_cell);
    species.per_cell = int(product);
}

void read_filling(Section& section, const Deck& deck, Species& species) {
    const Value density =
        section.need("density", deck.si ? "in particles per cubic metre" : "1 at the reference density");
    species.density = not_negative(density, deck.dimensions);
    if (const auto per_cell = section.find("per_cell")) read_per_cell(*per_cell, deck.dimensions, species);
    if (const auto start = section.find("start")) species.start = start->choice<Start>({"quiet", "lattice", "random"});
}

void read_positions(Section& section, const Value& positions, const Deck& deck, Species& species) {
    for (const char* key : {"density", "per_cell", "start"}) section.refuse(key, "cannot be given with positions");
    if (!species.tracer) section.refuse("tracer", "cannot be false with positions: single particles are tracers");
    species.tracer = true;
    for (const Value& item : positions.items()) {
        const Point& point = species.positions.emplace_back(item.point(deck.dimensions));
        for (int a = 0; a < deck.dimensions; ++a) {
            const Axis& axis = deck.axes[a];
            if (point[a] >= axis.lower && point[a] < axis.upper) continue;
            throw positions.error("has a point at {} = {:g}, outside the box, which runs from {:g} to just below {:g}",
                                  "xyz"[a], point[a], axis.lower, axis.upper);
        }
    }
    if (species.positions.empty()) throw positions.error("must list at least one point");
}

Species read_one(Section& all, const std::string& name, const Deck& deck) {
    if (!is_name(name) || name.size() > longest_name) {
        throw all.error(name, fmt::format("must be named by a letter, then letters, digits and '_', at most {} in all",
                                          longest_name));
    }
    if (!all.is_table(name)) throw all.error(name, "must be a table: a species has a name, as in [species.electrons]");
    Section section = all.section(name, {"charge", "mass", "density", "drift", "thermal", "temperature", "per_cell",
                                         "start", "tracer", "positions"});
    Species species{.name = name};
    if (const auto charge = section.find("charge")) species.charge = read_charge(*charge);
    if (const auto mass = section.find("mass")) species.mass = mass->number(min_mass, max_mass, "electron masses");
    if (const auto tracer = section.find("tracer")) species.tracer = tracer->flag();
    if (const auto drift = section.find("drift")) species.drift = drift->profiles(deck.dimensions);
    read_spread(section, deck, species);
    check_u(species.drift);
    check_u(species.thermal);
    if (const auto positions = section.find("positions")) {
        read_positions(section, *positions, deck, species);
    } else {
        read_filling(section, deck, species);
    }
    return species;
}

}  // namespace

void read_species(Section& root, Deck& deck) {
    Section all = root.section("species");
    for (const std::string& name : all.keys()) deck.species.push_back(read_one(all, name, deck));
}

}  // namespace trine::particles
