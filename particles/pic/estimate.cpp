#include "particles/pic/estimate.h"

#include <numbers>

#include "particles/pic/cherenkov_limit.h"
#include "particles/pic/maxwell.h"
#include "particles/pic/poisson.h"
#include "particles/pic/profiles.h"
#include "particles/pic/tiled_particles.h"
#include "particles/pic/window_injection.h"

namespace trine::particles {
namespace {

constexpr double max_cell_in_debye_lengths = 1.5;    // wider cells cause numerical (grid) heating
constexpr double longest_electrostatic_step = 0.25;  // omega_p dt
constexpr double screening_mass_ratio = 1000;
constexpr double min_cells_per_wave = 10;
constexpr double max_truncation = 0.01;  // of a laser's peak field, or of a bunch's charge

// The largest gamma v / c of a bunch whose magnetic force the electrostatic solver may leave out: 1% of the electric.
// With a background, the deck is taken to be a model in which c plays no part, unless it is relativistic.
constexpr double fastest_electrostatic_bunch = 0.1, fastest_in_background = 0.5;

/// A species that drifts, and whose charge neither other species nor a matched background cancel.
bool is_bunch(const Deck& deck, const Species& species, const Profile& profile, bool is_neutralised) {
    constexpr double slowest = 1e-3;  // of c: below that the field at rest will do
    const auto [x, y, z] = profile.mean_velocity;
    if (species.tracer || species.charge == 0 || is_neutralised || std::hypot(x, y, z) < slowest) return false;
    if (deck.background == Background::matched) return !deck.background_is_given && !profile.is_injected;
    return species.bunch || !species.density.constant() || !std::ranges::all_of(deck.axes, &Axis::periodic);
}

void check_electrostatic_bunch(const Deck& deck, const Species& species, const Profile& profile) {
    const bool has_magnetic_field =
        deck.dimensions > 1 || profile.mean_velocity[1] != 0 || profile.mean_velocity[2] != 0;
    const double fastest = deck.background == Background::none ? fastest_electrostatic_bunch : fastest_in_background;
    if (!has_magnetic_field || profile.fastest_drift <= fastest) return;
    throw input_error(
        "{}: {} is a charged beam with u = {:g}, and the electrostatic solver would leave out its magnetic field; set "
        "plasma.solver to \"electromagnetic\"",
        deck.source, species.name, profile.fastest_drift);
}

SpeciesStart start_of(const Deck& deck, const Mesh& mesh, const Species& species, const Profile& profile,
                      bool is_neutralised) {
    SpeciesStart start{profile.least_density * mesh.units.density, profile.common_drift, is_neutralised};
    start.per_cell =
        species.bunch ? int(double(species.bunch->size()) / std::max(profile.filled_cells, 1.0)) : species.per_cell;
    if (!is_bunch(deck, species, profile, is_neutralised)) return start;
    if (deck.solver == Solver::electrostatic) {
        check_electrostatic_bunch(deck, species, profile);
    } else {
        start.bunch_velocity = profile.mean_velocity;
    }
    return start;
}

void check_species(const Deck& deck, const Mesh& mesh, const Species& species, const Profile& profile,
                   std::vector<std::string>& warnings) {
    const double widest = *std::max_element(mesh.spacing.begin(), mesh.spacing.begin() + mesh.dimensions());
    const auto is_far_lighter = [&](const Species& other) {  // and so screens the grid's aliases from this one
        return !other.tracer && other.charge != 0 && other.mass < species.mass / screening_mass_ratio;
    };
    if (widest > max_cell_in_debye_lengths * profile.shortest_debye_length &&
        std::ranges::none_of(deck.species, is_far_lighter)) {
        warnings.push_back(fmt::format(
            "cells are {:.3g} Debye lengths wide for {}, which may heat until that length, {:.3g}, is resolved; finer "
            "cells or a higher order help",
            widest / profile.shortest_debye_length, species.name, profile.shortest_debye_length * mesh.units.length));
    }
    if (profile.share_outside == 1) throw input_error("{}: {} starts outside the box", deck.source, species.name);
    if (profile.share_outside > max_truncation) {
        warnings.push_back(fmt::format("{:.3g}% of {} starts outside the box, and is left out",
                                       100 * profile.share_outside, species.name));
    }
    if (deck.window_start && !species.common_speed()) {
        warnings.push_back(
            fmt::format("the drift of {} varies, so the window takes it in as if it had waited at rest", species.name));
    }
}

void check_step(const Deck& deck, const Mesh& mesh, double plasma_frequency, std::vector<std::string>& warnings) {
    const double phase = plasma_frequency * mesh.dt;
    if (phase >= 2) {
        throw input_error("{}: the step of {:g} is unstable: at the peak density it must be below 2 / omega_p = {:g}",
                          deck.source, deck.dt, 2 / plasma_frequency * mesh.units.time);
    }
    if (deck.solver == Solver::electrostatic) {
        if (phase <= longest_electrostatic_step) return;
        warnings.push_back(fmt::format("omega_p dt is {:.2g} at the peak density; 0.2 or less is accurate", phase));
        return;
    }
    double inverse_limit_squared = plasma_frequency * plasma_frequency / 4;
    for (int a = 0; a < mesh.dimensions(); ++a) inverse_limit_squared += 1 / (mesh.spacing[a] * mesh.spacing[a]);
    if (plasma_frequency > 0 && mesh.dt * mesh.dt * inverse_limit_squared > 1) {
        warnings.push_back(fmt::format("short waves in the densest plasma may be unstable with a step above {:g}",
                                       mesh.units.time / std::sqrt(inverse_limit_squared)));
    }
}

void check_wavelength(const GaussianBeam& laser, const Axis& axis, std::vector<std::string>& warnings) {
    if (const double cells = laser.wavelength / axis.spacing(); cells < min_cells_per_wave) {
        warnings.push_back(fmt::format("a laser has {:.2g} cells to a wavelength, and will travel too slowly", cells));
    }
}

/// Of a beam's power, from its Gaussian footprint on the wall's plane.
double share_through_wall(const Deck& deck, const WallLaser& laser) {
    double share = 1;
    for (int a = 0; a < deck.dimensions && laser.waist; ++a) {
        if (a == laser.wall.axis) continue;
        const double centre = laser.focus[a] - laser.distance_to_focus(deck.axes) * laser.direction[a];
        const double slope = laser.direction[a] / laser.direction[laser.wall.axis];
        const double width = laser.radius_at_wall(deck.axes) * std::hypot(1.0, slope) / std::numbers::sqrt2;
        share *=
            (std::erf((deck.axes[a].upper - centre) / width) - std::erf((deck.axes[a].lower - centre) / width)) / 2;
    }
    return share;
}

void check_laser(const Deck& deck, const WallLaser& laser, std::vector<std::string>& warnings) {
    check_wavelength(laser, deck.axes[laser.wall.axis], warnings);
    constexpr double least_share = 0.05;
    const double share = share_through_wall(deck, laser);
    if (share < least_share) {
        throw input_error("{}: only {:.2g}% of laser {} would pass through {}; move its focus, or turn it", deck.source,
                          100 * share, laser.name, laser.wall.name());
    }
    if (share < 1 - max_truncation) {
        warnings.push_back(fmt::format("the edges of {} cut off {:.0f}% of laser {}", laser.wall.name(),
                                       100 * (1 - share), laser.name));
    }
    if (!deck.window_start) return;
    constexpr int samples = 1000;
    const double end = double(deck.steps) * deck.dt;
    for (int i = 0; i <= samples && *deck.window_start < end; ++i) {
        if (std::abs(laser.envelope.at_time(std::lerp(*deck.window_start, end, double(i) / samples))) <= max_truncation)
            continue;
        throw input_error("{}: the window leaves laser {} behind before it has entered; raise window.start",
                          deck.source, laser.name);
    }
}

void check_laser(const Deck& deck, const Laser& laser, std::vector<std::string>& warnings) {
    const Axis& x = deck.axes[0];
    check_wavelength(laser, x, warnings);
    const double margin = std::max(0.0, std::min(laser.centre[0] - x.lower, x.upper - laser.centre[0]));
    const double at_end = std::exp2(-2 * std::pow(margin / (laser.duration * deck.light_speed()), 2));
    if (at_end > max_truncation) {
        warnings.push_back(
            fmt::format("the end of the box cuts a laser off at {:.0f}% of its peak field", 100 * at_end));
    }
}

std::uint64_t grid_bytes(const Deck& deck, const Mesh& mesh) {
    const bool electrostatic = deck.solver == Solver::electrostatic;
    std::uint64_t reals = mesh.points() * (electrostatic ? kernel::FIRST_MAGNETIC : kernel::COMPONENTS);
    for (const Formula& external : deck.external) reals += external.constant() == 0.0 ? 0 : mesh.points();
    if (deck.stream_axis) reals += 2 * mesh.points();
    for (int a = 0; a < mesh.dimensions(); ++a) reals += 4 * MaxwellSolver::pml_points(mesh, a);
    const std::uint64_t sums =
        mesh.points() * ((electrostatic ? 1 : 4) + (deck.smoothing == 0                     ? 0
                                                    : deck.output.balance && !electrostatic ? 4
                                                                                            : 1));
    return reals * mesh.real_bytes() + (sums + deck.electrodes.size() * mesh.points()) * sizeof(kernel::int64);
}

/// A weight is stored relative to the peak density, so that must allow for the particles that a species will gain.
void allow_for_ionisation(const Deck& deck, std::vector<double>& peak_density) {
    const auto weight_of = [&](int s) { return peak_density[s] / deck.species[s].per_cell; };
    const auto allow = [&](int s, double weight) {
        peak_density[s] = std::max(peak_density[s], weight * deck.species[s].per_cell);
    };
    for (int s = 0; s < std::ssize(deck.species); ++s) {
        const std::optional<FieldIonisation>& ionisation = deck.species[s].ionisation;
        if (!ionisation) continue;
        allow(ionisation->next_state, weight_of(s));
        allow(ionisation->electrons, weight_of(s) * double(ionisation->energies.size()));
    }
    for (const GasCollision& collision : deck.gas_collisions) {
        if (collision.process == GasProcess::ionisation) allow(collision.ions, weight_of(collision.species));
    }
}

}  // namespace

ResourceEstimate estimate_resources(const Deck& deck) {
    const Mesh mesh(deck);
    ResourceEstimate estimate{.device_bytes = grid_bytes(deck, mesh)};
    double frequency_squared = 0;
    const std::vector<bool> is_neutralised = neutral_set(deck, mesh);
    estimate.solves_poisson = deck.solver == Solver::electrostatic;
    for (const Species& species : deck.species) {
        const Profile profile = sample_profile(deck, mesh, species);
        const SpeciesStart& start = estimate.starts.emplace_back(
            start_of(deck, mesh, species, profile, is_neutralised[estimate.starts.size()]));
        const bool starts_empty = species.density.constant() == 0.0 && !species.bunch;
        const bool is_cancelled =
            species.tracer || starts_empty || start.is_neutralised || deck.background == Background::matched;
        estimate.solves_poisson = estimate.solves_poisson || start.bunch_velocity || !is_cancelled;
        const std::int64_t count =
            species.bunch ? species.bunch->size()
                          : std::llround(profile.filled_cells * species.per_cell) + std::ssize(species.positions);
        if (count > TiledParticles::max_particles) {
            throw input_error("{}: species {} would have about {} particles, and may have {}", deck.source,
                              species.name, count, TiledParticles::max_particles);
        }
        estimate.peak_density.push_back(profile.peak_density * mesh.units.density);
        estimate.peak_count.push_back(count);
        const std::int64_t capacity = deck.window_start ? TiledParticles::with_headroom(count) : count;
        const std::uint64_t bytes = 2 * capacity * ParticleSize(mesh).bytes;
        estimate.particle_bytes += bytes;
        estimate.device_bytes += bytes + mesh.tiles() * TiledParticles::bytes_per_tile;
        if (species.tracer) continue;
        frequency_squared += species.charge * species.charge * profile.peak_density / species.mass;
        if (species.ionisation) frequency_squared += double(species.ionisation->energies.size()) * profile.peak_density;
        check_species(deck, mesh, species, profile, estimate.warnings);
    }
    for (const Injection& injection : deck.injections) {
        const Species& species = deck.species[injection.species];
        const InjectedPeaks peaks = sample_injection(deck, mesh, injection);
        double& density = estimate.peak_density[injection.species];
        density = std::max(density, peaks.weight * species.per_cell / mesh.cell_volume());
        if (!species.tracer) frequency_squared += species.charge * species.charge * peaks.density / species.mass;
    }
    allow_for_ionisation(deck, estimate.peak_density);
    if (estimate.solves_poisson) estimate.device_bytes += PoissonSolver::bytes_for(mesh);
    check_step(deck, mesh, std::sqrt(frequency_squared), estimate.warnings);
    estimate.stable_steps = checked_cherenkov_limit(deck, mesh, estimate.peak_density);
    for (const Laser& laser : deck.lasers) check_laser(deck, laser, estimate.warnings);
    for (const WallLaser& laser : deck.wall_lasers) check_laser(deck, laser, estimate.warnings);
    return estimate;
}

}  // namespace trine::particles
