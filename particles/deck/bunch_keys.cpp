// A species' `bunch` or `openpmd`.
//
// A grid that lacks an axis holds the bunch's middle slice across that axis. For a Gaussian of rms size sigma, the
// weight for a unit length is then the whole weight over sqrt(2 pi) sigma.
#include <algorithm>
#include <numbers>

#include "particles/deck/readers.h"

namespace trine::particles {
namespace {

constexpr std::int64_t max_bunch_particles = 1 << 30;
const double slice_factor = std::sqrt(2 * std::numbers::pi);

Point uniform_vector(const std::array<Formula, 3>& components) {
    Point vector{};
    for (int a = 0; a < 3; ++a) {
        if (!components[a].constant()) throw input_error("{} must not vary in a bunch", components[a].source());
        vector[a] = *components[a].constant();
    }
    return vector;
}

/// Three values, or one for the two axes across the drift.
Point read_transverse(const std::optional<Value>& value, const Point& drift) {
    if (!value) return {};
    if (value->is_list()) return value->vector();
    if (std::ranges::count(drift, 0.0) < 2)
        throw value->error("needs three entries, since the drift is not along an axis");
    Point values{};
    values.fill(value->number());
    values[std::ranges::max_element(drift, {}, [](double u) { return std::abs(u); }) - drift.begin()] = 0;
    return values;
}

GaussianBunch read_gaussian(Section section, const Species& species, const Deck& deck) {
    GaussianBunch bunch{.drift = uniform_vector(species.drift)};
    bunch.count = section.need("particles", "the number of macroparticles").whole(1, max_bunch_particles);
    bunch.centre = read_point_in_box(section.need("centre", "where the bunch starts"), deck);
    const Value size = section.need("size", "the rms size along x, y and z");
    bunch.size = size.vector();
    if (std::ranges::min(bunch.size) <= 0) throw size.error("must be positive");

    if (species.charge == 0) throw section.error("charge", "needs a species that is charged");
    const Value charge = section.need("charge", deck.si ? "the whole bunch's, in coulombs" : "the whole bunch's");
    bunch.weight = std::abs(charge.number() / species.charge) / (deck.si ? si::e : 1) / double(bunch.count);
    for (int a = deck.dimensions; a < 3; ++a) bunch.weight /= slice_factor * bunch.size[a];
    if (!std::isnormal(bunch.weight)) throw charge.error("gives each macroparticle a weight of {:g}", bunch.weight);

    const Point emittance = read_transverse(section.find("emittance"), bunch.drift);
    const Point alpha = read_transverse(section.find("alpha"), bunch.drift), thermal = uniform_vector(species.thermal);
    if (std::ranges::min(emittance) < 0) throw section.error("emittance", "must not be negative");
    for (int a = 0; a < 3; ++a) {
        bunch.spread[a] = std::hypot(emittance[a] / bunch.size[a], thermal[a]);
        bunch.chirp[a] = -alpha[a] * emittance[a] / bunch.size[a];
    }
    return bunch;
}

/// The file's axes that become x, y and z.
std::array<int, 3> read_axes(const std::optional<Value>& value) {
    const std::string_view names = value ? std::array{"xyz", "yzx", "zxy", "xzy", "yxz", "zyx"}[value->index_in(
                                               Words{"xyz", "yzx", "zxy", "xzy", "yxz", "zyx"})]
                                         : "xyz";
    return {names[0] - 'x', names[1] - 'x', names[2] - 'x'};
}

struct Extent {
    double mean = 0, size = 0;
};

Extent extent_along(const std::vector<BunchParticle>& particles, int axis) {
    const double first = particles.front().position[axis];
    double weight = 0, mean = first, squares = 0;
    for (const BunchParticle& one : particles) weight += one.weight;
    for (const BunchParticle& one : particles) mean += one.weight / weight * (one.position[axis] - first);
    for (const BunchParticle& one : particles) squares += one.weight * std::pow(one.position[axis] - mean, 2);
    return {mean, std::sqrt(squares / weight)};
}

void require_same_particles(const Value& file, const ParticleList& list, const Species& species) {
    const auto require = [&](const char* key, std::optional<double> stored, double own) {
        constexpr double tolerance = 1e-3;
        if (!stored || std::abs(*stored - own) <= tolerance * std::abs(own)) return;
        throw file.error("has particles of {} {:.7g}, and the species has {:g}; set its {}", key, *stored, own, key);
    };
    require("charge", list.charge, species.charge);
    require("mass", list.mass, species.mass);
}

Bunch read_listed(Section section, const Species& species, const DeckFiles& files, Deck& deck) {
    const Value file = section.need("file", "the name of an openPMD file in HDF5");
    const std::filesystem::path path = find_file(file, "species." + species.name + ".openpmd.file", files, deck);
    if (!files.read_openpmd) throw file.error("can be read only by the trine command: the library has no HDF5");
    ParticleFileChoice choice{.mass = species.mass};
    if (const auto name = section.find("species")) choice.species = name->text();
    if (const auto iteration = section.find("iteration")) choice.iteration = iteration->whole(0, INT64_MAX);
    ParticleList list = files.read_openpmd(path, choice);
    require_same_particles(file, list, species);

    const std::array<int, 3> axes = read_axes(section.find("axes"));
    const std::optional<Value> centre = section.find("centre");
    const Units units = deck.units_in_si();
    double weight_factor = 1 / units.weight(deck.dimensions);
    Point shift = centre ? read_point_in_box(*centre, deck) : Point{};
    for (int a = 0; a < 3; ++a) {
        const Extent extent = extent_along(list.particles, axes[a]);
        if (a < deck.dimensions && !list.has_axis[axes[a]])
            throw file.error("has no positions along {}; `axes` chooses those that become x, y and z", "xyz"[axes[a]]);
        if (a >= deck.dimensions && extent.size > 0) weight_factor /= slice_factor * extent.size;
        if (centre) shift[a] -= extent.mean / units.length;
    }
    for (BunchParticle& particle : list.particles) {
        const BunchParticle stored = particle;
        for (int a = 0; a < 3; ++a) {
            particle.position[a] = stored.position[axes[a]] / units.length + shift[a];
            particle.u[a] = stored.u[axes[a]];
        }
        particle.weight *= weight_factor;
    }
    return {std::move(list.particles), list.momentum_time / units.time};
}

}  // namespace

std::optional<Bunch> read_bunch(Section& section, const Species& species, const DeckFiles& files, Deck& deck) {
    const auto [gaussian, listed] = section.either("bunch", "openpmd");
    if (!gaussian && !listed) return std::nullopt;
    for (const char* key : {"density", "per_cell", "start", "positions", "temperature"})
        section.refuse(key, gaussian ? "cannot be given with a bunch" : "cannot be given with openpmd");
    if (gaussian) {
        return Bunch(read_gaussian(
            section.section("bunch", {"charge", "particles", "centre", "size", "emittance", "alpha"}), species, deck));
    }
    for (const char* key : {"drift", "thermal"}) section.refuse(key, "cannot be given with openpmd");
    return read_listed(section.section("openpmd", {"file", "species", "iteration", "axes", "centre"}), species, files,
                       deck);
}

}  // namespace trine::particles
