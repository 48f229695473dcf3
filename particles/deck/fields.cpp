// [fields], [external] and [laser.NAME]: the fields that the particles do not make.
#include <algorithm>
#include <numbers>

#include "particles/deck/readers.h"

namespace trine::particles {
namespace {

constexpr double degree = std::numbers::pi / 180;
constexpr double max_a0 = 1e6;

std::array<Formula, 6> read_e_and_b(Section& root, std::string_view key, int dimensions) {
    Section section = root.section(key, {"E", "B"});
    std::array<Formula, 6> components;
    if (const auto e = section.find("E")) std::ranges::copy(e->profiles(dimensions), components.begin());
    if (const auto b = section.find("B")) std::ranges::copy(b->profiles(dimensions), components.begin() + 3);
    return components;
}

/// A length that the cells along an axis can resolve.
double resolved(const Value& value, int cells, const Deck& deck, int axis) {
    const double length = value.positive(), spacing = deck.axes[axis].spacing();
    if (length > cells * spacing) return length;
    throw value.error("is {:g}, and must be over {:g} to show on this grid's cells along {}", length, cells * spacing,
                      "xyz"[axis]);
}

Point read_centre(const Value& value, const Deck& deck) {
    const int given = value.items().size() == 1 ? 1 : deck.dimensions;
    Point centre = value.point(given);
    for (int a = 0; a < deck.dimensions; ++a) {
        const Axis& axis = deck.axes[a];
        if (a >= given) centre[a] = (axis.lower + axis.upper) / 2;
        if (centre[a] >= axis.lower && centre[a] <= axis.upper) continue;
        throw value.error("has {} = {:g}, and the pulse must start in the box, from {:g} to {:g}", "xyz"[a], centre[a],
                          axis.lower, axis.upper);
    }
    return centre;
}

void read_polarisation(const Value& value, const Constants& constants, Laser& laser) {
    const std::string word = value.text();
    if (word == "y" || word == "z" || word == "circular") {
        laser.polarisation = word == "z" ? 90 * degree : 0;
        laser.circular = word == "circular";
    } else if (is_name(word) && !constants.contains(word)) {
        throw value.error("must be y, z, circular or an angle in degrees, and is '{}'", word);
    } else {
        laser.polarisation = value.number() * degree;
    }
}

Laser read_laser(Section& all, const std::string& name, const Deck& deck) {
    if (!all.is_table(name)) throw all.error(name, "must be a table: a laser has a name, as in [laser.drive]");
    Section section = all.section(name, {"a0", "wavelength", "duration", "centre", "waist", "focus", "polarisation"});
    Laser laser;
    laser.a0 = section.need("a0", "the peak of e E / (m_e c omega)").number(0, max_a0);
    laser.wavelength = resolved(section.need("wavelength", "the wavelength in vacuum"), 2, deck, 0);
    const Value duration = section.need("duration", "the intensity's full width at half maximum");
    laser.duration = duration.positive();
    if (laser.duration < deck.dt) throw duration.error("is {:g}, less than one step of {:g}", laser.duration, deck.dt);
    laser.centre = read_centre(section.need("centre", "where the pulse's peak starts"), deck);

    if (deck.dimensions == 1) section.refuse("waist", "needs a 2D or 3D grid; in 1D a laser is a plane wave");
    if (const auto waist = section.find("waist")) {
        for (int axis = 1; axis < deck.dimensions; ++axis) laser.waist = resolved(*waist, 1, deck, axis);
    }
    if (!laser.waist) section.refuse("focus", "needs a waist; a plane wave has no focus");
    const std::optional<Value> focus = section.find("focus");
    laser.focus = focus ? focus->number() : laser.centre[0];
    if (const auto angle = section.find("polarisation")) read_polarisation(*angle, section.constants(), laser);
    return laser;
}

}  // namespace

void read_fields(Section& root, Deck& deck) {
    if (deck.solver == Solver::electrostatic)
        root.refuse("fields", fmt::format("{}; [external] serves both", only_electromagnetic));
    deck.initial = read_e_and_b(root, "fields", deck.dimensions);
    deck.external = read_e_and_b(root, "external", deck.dimensions);
}

void read_lasers(Section& root, Deck& deck) {
    if (deck.solver == Solver::electrostatic) root.refuse("laser", only_electromagnetic);
    Section all = root.section("laser");
    for (const std::string& name : all.keys()) deck.lasers.push_back(read_laser(all, name, deck));
}

}  // namespace trine::particles
