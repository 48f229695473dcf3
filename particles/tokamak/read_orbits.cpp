// [orbits]: where the guiding centres start, and how much of them is kept.
#include "compute/random.h"
#include "particles/tokamak/readers.h"

namespace trine::tokamak {
namespace {

constexpr std::int64_t max_orbits = 1 << 24, max_points = 1 << 26;
constexpr int default_punctures = 1000;
/// Faster than this, RK4 is far from converged, and a step might pass the plane phi = 0 unseen.
constexpr double longest_step = 1;

struct Quantity {
    const char* key;
    double least, most;
    std::optional<double> otherwise;
    unsigned base;  ///< of its Halton sequence
};

constexpr Quantity quantities[] = {{"r", 0, last_radius, std::nullopt, 2},
                                   {"pitch", -1, 1, std::nullopt, 3},
                                   {"angle", -full_turn, full_turn, 0, 5},
                                   {"speed", 1e-3, 1e3, 1, 7},
                                   {"phi", -full_turn, full_turn, 0, 11}};

std::size_t count_orbits(Section& orbits) {
    if (const std::optional<Value> count = orbits.find("count")) return count->whole(1, max_orbits);
    std::size_t count = 1;
    for (const Quantity& quantity : quantities) {
        if (orbits.is_table(quantity.key)) orbits.need("count", "how many orbits to spread over the ranges");
        if (const std::optional<Value> given = orbits.find(quantity.key))
            count = std::max(count, given->items().size());
    }
    return count;
}

/// One value for all, a list, or a range that is filled evenly.
std::vector<double> read_values(Section& orbits, const Quantity& quantity, std::size_t count) {
    const auto number = [&](const Value& value) { return value.number(quantity.least, quantity.most); };
    std::vector<double> values;
    if (orbits.is_table(quantity.key)) {
        Section range = orbits.section(quantity.key, {"from", "to"});
        const double from = number(range.need("from", "one end of the range"));
        const double to = number(range.need("to", "the other end of the range"));
        for (std::size_t i = 1; i <= count; ++i)
            values.push_back(std::lerp(from, to, radical_inverse(i, quantity.base)));
    } else if (quantity.otherwise && !orbits.find(quantity.key)) {
        values.assign(count, *quantity.otherwise);
    } else {
        const Value given = orbits.need(quantity.key, "a number, a list of them, or a range { from = ..., to = ... }");
        for (const Value& item : given.items()) values.push_back(number(item));
        if (!given.is_list()) values.resize(count, number(given));
        if (values.size() != count) throw given.error("has {} values, and there are {} orbits", values.size(), count);
    }
    return values;
}

void refuse_gyrokinetic_keys(Section& root) {
    constexpr std::string_view reason = "is for gyrokinetics, and has no effect on [orbits]";
    for (const char* key : {"electrons", "modes", "mesh", "markers"}) root.refuse(key, reason);
    for (const char* key : {"density", "temperature", "density_gradient", "temperature_gradient"})
        root.section("ions").refuse(key, reason);
}

void read_output(Section& root, Deck& deck) {
    Section output = root.section("output");
    const auto count = std::int64_t(deck.orbits.size());
    const std::optional<Value> given = output.find("punctures");
    deck.punctures = int(given ? given->whole(0, max_points / count)
                               : std::min({std::int64_t{default_punctures}, deck.steps, max_points / 16 / count}));
    if (deck.every > 0 && deck.steps / deck.every > max_points / count) {
        throw output.error("every", fmt::format("would keep {} points of each of {} orbits, and the limit is {} in all",
                                                deck.steps / deck.every, count, max_points));
    }
}

}  // namespace

void read_orbits(Section& root, Deck& deck) {
    refuse_gyrokinetic_keys(root);
    Section orbits = root.section("orbits", {"count", "r", "angle", "phi", "speed", "pitch"});
    const std::size_t count = count_orbits(orbits);
    std::array<std::vector<double>, std::size(quantities)> values;
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = read_values(orbits, quantities[i], count);

    const auto& [r, pitch, angle, speed, phi] = values;
    for (std::size_t i = 0; i < count; ++i) {
        if (speed[i] * deck.dt > longest_step) {
            throw root.section("time").error("dt", fmt::format("must be at most {:g} for a speed of {:g}, and is {:g}",
                                                               longest_step / speed[i], speed[i], deck.dt));
        }
        deck.orbits.push_back({deck.surfaces->point(r[i], angle[i]), phi[i], speed[i], pitch[i]});
    }
    read_output(root, deck);
}

}  // namespace trine::tokamak
