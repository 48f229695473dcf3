// [laser.NAME]: a pulse that starts in the box, or a beam that enters through a wall.
#include <Eigen/Geometry>
#include <numbers>

#include "particles/deck/readers.h"

namespace trine::particles {
namespace {

constexpr double degree = std::numbers::pi / 180;
constexpr double max_a0 = 1e6;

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

void read_polarisation(const Value& value, const Constants& constants, const Point& direction, GaussianBeam& beam) {
    const std::string word = value.text();
    if (word == "circular") {
        beam.circular = true;
    } else if (word == "x" || word == "y" || word == "z") {
        const auto [first, second] = transverse_axes(direction);
        const int axis = word[0] - 'x';
        if (std::hypot(first[axis], second[axis]) < 1e-6) throw value.error("lies along the laser's direction");
        beam.polarisation = std::atan2(second[axis], first[axis]);
    } else if (is_name(word) && !constants.contains(word)) {
        throw value.error("must be x, y, z, circular or an angle in degrees, and is '{}'", word);
    } else {
        beam.polarisation = value.number() * degree;
    }
}

GaussianBeam read_beam(Section& section, const Point& direction, const Deck& deck) {
    GaussianBeam beam{.a0 = section.need("a0", "the peak of e E / (m_e c omega)").number(0, max_a0)};
    const Value wavelength = section.need("wavelength", "the wavelength in vacuum");
    if (deck.dimensions == 1) section.refuse("waist", "needs a 2D or 3D grid; in 1D a laser is a plane wave");
    const std::optional<Value> waist = section.find("waist");
    for (int axis = 0; axis < deck.dimensions; ++axis) {
        if (direction[axis] != 0) beam.wavelength = resolved(wavelength, 2, deck, axis);
        if (waist && std::abs(direction[axis]) < 1) beam.waist = resolved(*waist, 1, deck, axis);
    }
    if (!waist) section.refuse("focus", "needs a waist; a plane wave has no focus");
    if (const auto angle = section.find("polarisation"))
        read_polarisation(*angle, section.constants(), direction, beam);
    return beam;
}

double read_duration(Section& section, const Deck& deck) {
    const Value value = section.need("duration", "the intensity's full width at half maximum");
    const double duration = value.positive();
    if (duration < deck.dt) throw value.error("is {:g}, less than one step of {:g}", duration, deck.dt);
    return duration;
}

Laser read_pulse(Section& section, const Deck& deck) {
    for (const char* key : {"direction", "envelope", "peak_time"}) section.refuse(key, "needs a wall to enter through");
    Laser laser{read_beam(section, {1, 0, 0}, deck), read_duration(section, deck)};
    laser.centre = read_centre(section.need("centre", "where the pulse's peak starts, unless a `wall` is given"), deck);
    const std::optional<Value> focus = section.find("focus");
    laser.focus = focus ? focus->number() : laser.centre[0];
    return laser;
}

Point read_direction(const std::optional<Value>& value, Wall wall, const Deck& deck) {
    constexpr double least_cosine = 0.17;  // 80 degrees from the normal
    Point direction{};
    direction[wall.axis] = wall.inward();
    if (!value) return direction;
    direction = value->point(deck.dimensions);
    Eigen::Vector3d::Map(direction.data()).normalize();
    if (direction[wall.axis] * wall.inward() > least_cosine) return direction;
    throw value->error("must point into the box, within 80 degrees of the wall's normal");
}

/// A plane wave at an angle must fit a periodic box.
void check_periods(const Value& direction, const WallLaser& laser, const Deck& deck) {
    constexpr double tolerance = 1e-3;
    for (int a = 0; a < deck.dimensions && !laser.waist; ++a) {
        const double waves = laser.direction[a] * (deck.axes[a].upper - deck.axes[a].lower) / laser.wavelength;
        if (!deck.axes[a].periodic() || std::abs(waves - std::round(waves)) < tolerance) continue;
        throw direction.error("puts {:g} wavelengths along {}, which is periodic, and so needs a whole number", waves,
                              "xyz"[a]);
    }
}

/// How long before its axis the edge of an oblique beam reaches the wall.
double edge_lead(const WallLaser& laser, const Deck& deck) {
    constexpr double radii = 2.5;
    const double cosine = std::min(std::abs(laser.direction[laser.wall.axis]), 1.0);
    double lead = radii * laser.radius_at_wall(deck.axes) * std::tan(std::acos(cosine));
    for (int a = 0; a < deck.dimensions && !laser.waist; ++a) {
        if (a != laser.wall.axis && !deck.axes[a].periodic())
            lead += std::abs(laser.direction[a]) * (deck.axes[a].upper - deck.axes[a].lower) / 2;
    }
    return lead / deck.light_speed();
}

Formula read_envelope(Section& section, const WallLaser& laser, const Deck& deck) {
    if (const std::optional<Value> envelope = section.either("duration", "envelope").second) {
        section.refuse_without("peak_time", "duration", "is only for a Gaussian pulse; an envelope has its own");
        return envelope->waveform();
    }
    constexpr double durations_to_peak = 2.25;  // so that the pulse starts at 0.1% of its peak field
    const double duration = read_duration(section, deck);
    const std::optional<Value> given = section.find("peak_time");
    const double peak = given ? given->number() : durations_to_peak * duration + edge_lead(laser, deck);
    return {fmt::format("4^(-((t - ({}))/{})^2)", peak, duration), {}, "", "laser." + laser.name, {"t"}};
}

WallLaser read_wall_laser(Section& section, const std::string& name, const Value& given, const Deck& deck) {
    const Wall wall = read_wall(given, deck);
    if (deck.window_start && wall.index() != 0) throw given.error("must be x_lower with a moving window");
    const std::optional<Value> angled = section.find("direction");
    const Point direction = read_direction(angled, wall, deck);
    WallLaser laser{read_beam(section, direction, deck), name, wall, direction};
    if (angled) check_periods(*angled, laser, deck);

    for (int a = 0; a < deck.dimensions; ++a) {
        laser.focus[a] = std::lerp(deck.axes[a].lower, deck.axes[a].upper, a == wall.axis ? wall.end : 0.5);
    }
    if (const std::optional<Value> focus = section.find("focus")) {
        focus->is_list() ? void(laser.focus = focus->point(deck.dimensions))
                         : void(laser.focus[wall.axis] = focus->number());
    }
    laser.envelope = read_envelope(section, laser, deck);
    return laser;
}

}  // namespace

double WallLaser::distance_to_focus(const std::array<Axis, 3>& axes) const {
    return (focus[wall.axis] - (wall.end == 0 ? axes[wall.axis].lower : axes[wall.axis].upper)) / direction[wall.axis];
}

double WallLaser::radius_at_wall(const std::array<Axis, 3>& axes) const {
    return waist ? std::hypot(*waist, distance_to_focus(axes) * wavelength / (std::numbers::pi * *waist)) : 0;
}

std::array<std::complex<double>, 2> GaussianBeam::jones_vector() const {
    if (circular) return {1 / std::numbers::sqrt2, std::complex(0.0, 1 / std::numbers::sqrt2)};
    return {std::cos(polarisation), std::sin(polarisation)};
}

std::array<Point, 2> transverse_axes(const Point& direction) {
    const Eigen::Vector3d along(direction.data()), level = Eigen::Vector3d::UnitZ().cross(along);
    const Eigen::Vector3d first = level.isZero() ? Eigen::Vector3d::UnitX() : level.normalized();
    const Eigen::Vector3d second = along.cross(first);
    return {{{first.x(), first.y(), first.z()}, {second.x(), second.y(), second.z()}}};
}

void read_lasers(Section& root, Deck& deck) {
    if (deck.solver == Solver::electrostatic) root.refuse("laser", only_electromagnetic);
    Section all = root.section("laser");
    for (const std::string& name : all.keys()) {
        if (!all.is_table(name)) throw all.error(name, "must be a table: a laser has a name, as in [laser.drive]");
        Section section = all.section(name, {"a0", "wavelength", "duration", "centre", "waist", "focus", "polarisation",
                                             "wall", "direction", "envelope", "peak_time"});
        if (const std::optional<Value> wall = section.either("centre", "wall").second) {
            all.require_name(name);
            deck.wall_lasers.push_back(read_wall_laser(section, name, *wall, deck));
        } else {
            deck.lasers.push_back(read_pulse(section, deck));
        }
    }
}

}  // namespace trine::particles
