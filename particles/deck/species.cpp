// [species.NAME]: a kind of particle, and how it fills the box.
#include "particles/deck/readers.h"

namespace trine::particles {
namespace {

constexpr std::int64_t max_per_cell = 1 << 24;
// These limits also catch a charge given in coulombs, or a mass in kilograms.
constexpr double min_charge = 1e-9, max_charge = 1e9, min_mass = 1e-9, max_mass = 1e24;
constexpr double max_u = 1e7;  // and this catches most speeds given in m/s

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
    const std::optional<double> uniform = temperature.not_negative(dimensions).constant();
    if (uniform) return {std::sqrt(*uniform / rest_energy), temperature.place()};
    return {fmt::format("sqrt(({})/{})", temperature.text(), rest_energy), constants, grid_variables(dimensions),
            temperature.place() + "'s square root"};
}

void read_spread(Section& section, const Deck& deck, double mass, MomentumDistribution& momenta) {
    const auto [thermal, temperature] = section.either("thermal", "temperature");
    if (!thermal && !temperature) return;
    momenta.has_temperature = !thermal;
    const Value& given = thermal ? *thermal : *temperature;
    const std::vector<Value> items = given.items();
    if (items.size() != 1 && items.size() != 3)
        throw given.error("must have one or three entries, and has {}", items.size());

    const double rest_energy = mass * deck.rest_energy();
    for (std::size_t component = 0; component < 3; ++component) {
        const Value& item = items[component % items.size()];
        momenta.thermal[component] = thermal ? item.not_negative(deck.dimensions)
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
    if (const auto density = section.find("density")) species.density = density->not_negative(deck.dimensions);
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

Species read_one(Section& all, const std::string& name, const DeckFiles& files, Deck& deck) {
    Section section = all.named_section(name, "a species has a name, as in [species.electrons]",
                                        {"charge", "mass", "density", "drift", "thermal", "temperature", "per_cell",
                                         "start", "tracer", "positions", "bunch", "openpmd", "ionisation"});
    Species species{.name = name};
    if (const auto charge = section.find("charge")) species.charge = read_charge(*charge);
    if (const auto mass = section.find("mass")) species.mass = read_mass(*mass);
    if (const auto tracer = section.find("tracer")) species.tracer = tracer->flag();
    static_cast<MomentumDistribution&>(species) = read_momenta(section, deck, species.mass);
    species.bunch = read_bunch(section, species, files, deck);
    if (const auto positions = section.find("positions")) {
        read_positions(section, *positions, deck, species);
    } else {
        read_filling(section, deck, species);
    }
    return species;
}

}  // namespace

double read_mass(const Value& value) { return value.number(min_mass, max_mass, "electron masses"); }

MomentumDistribution read_momenta(Section& section, const Deck& deck, double mass) {
    MomentumDistribution momenta;
    if (const auto drift = section.find("drift")) momenta.drift = drift->profiles(deck.dimensions);
    read_spread(section, deck, mass, momenta);
    check_u(momenta.drift);
    check_u(momenta.thermal);
    return momenta;
}

int read_species_name(const Value& value, const Deck& deck) {
    if (deck.species.empty()) throw value.error("must name a species, and the deck has none");
    std::vector<std::string_view> names;
    for (const Species& species : deck.species) names.emplace_back(species.name);
    return value.index_in(names);
}

void read_species(Section& root, Deck& deck, const DeckFiles& files) {
    Section all = root.section("species");
    for (const std::string& name : all.keys()) deck.species.push_back(read_one(all, name, files, deck));
}

void require_particles(Section& root, const Deck& deck) {
    for (const Species& species : deck.species) {
        if (species.has_source || species.bunch || !species.positions.empty()) continue;
        root.section("species")
            .section(species.name)
            .need("density", deck.si ? "in particles per cubic metre" : "1 at the reference density");
    }
}

}  // namespace trine::particles
