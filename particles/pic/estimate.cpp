#include "particles/pic/estimate.h"

#include <numbers>

#include "compute/random.h"
#include "particles/pic/maxwell.h"
#include "particles/pic/poisson.h"
#include "particles/pic/tiled_particles.h"
#include "particles/pic/window_injection.h"

namespace trine::particles {
namespace {

constexpr double max_samples = 1 << 21;
constexpr double max_cell_in_debye_lengths = 1.5;    // wider cells cause numerical (grid) heating
constexpr double longest_electrostatic_step = 0.25;  // omega_p dt
constexpr double fastest_static_drift = 0.5;         // gamma v / c, up to which an electrostatic initial field will do
constexpr double min_cells_per_wave = 10;
constexpr double max_truncation = 0.01;  // of a laser's peak field

/// What sampling finds of one species, in the kernels' units.
struct Profile {
    double peak_density = 0, shortest_debye_length = HUGE_VAL;
    double fastest_drift = 0;
    double filled_cells = 0;  ///< the most that are in the box at once
};

// How many columns of a species' plasma are ever in the box.
double columns_visited(const Deck& deck, const Mesh& mesh, const Species& species) {
    const double end = double(deck.steps) * mesh.dt;
    const double window_cells = std::max(0.0, end - deck.window_start.value_or(HUGE_VAL) / mesh.units.time);
    return mesh.grid.cells[0] +
           std::max(0.0, std::floor(WindowInjection(deck, species).plasma_offset(window_cells, end)));
}

// Samples the profiles at cell centres. If there are too many cells it skips some, transversely before along x. Each
// column then samples different transverse cells, so that a thin channel is still found.
Profile sample_profile(const Deck& deck, const Mesh& mesh, const Species& species) {
    const int* cells = mesh.grid.cells;
    const double length = columns_visited(deck, mesh, species);
    const auto columns = std::int64_t(std::min(length, max_samples / (mesh.dimensions() > 1 ? 64 : 1)));
    const double across = std::pow(max_samples / double(columns), 1.0 / std::max(1, mesh.dimensions() - 1));
    const int rows = std::min(cells[1], int(across)), planes = std::min(cells[2], int(across));
    const double cells_each = length / double(columns) * cells[1] / rows * cells[2] / planes;
    const std::int64_t in_box = std::max<std::int64_t>(1, std::llround(double(columns) * cells[0] / length));

    const auto middle = [&](int axis, int sample, int samples, std::int64_t column) {
        const double offset = samples < cells[axis] ? radical_inverse(column, axis + 1) : 0.5;
        return mesh.coordinate(axis, std::floor((sample + offset) * cells[axis] / samples) + 0.5);
    };

    Profile profile;
    std::vector<std::int64_t> filled(columns + 1);  // before each column
    for (std::int64_t i = 0; i < columns; ++i) {
        filled[i + 1] = filled[i];
        for (int j = 0; j < rows * planes; ++j) {
            const Point point{mesh.coordinate(0, (double(i) + 0.5) * length / double(columns)),
                              middle(1, j % rows, rows, i), middle(2, j / rows, planes, i)};
            const double density = species.density(point) / mesh.units.density;
            if (density <= 0) continue;
            ++filled[i + 1];
            profile.peak_density = std::max(profile.peak_density, density);
            const auto& drift = species.drift;
            profile.fastest_drift =
                std::max(profile.fastest_drift, std::hypot(drift[0](point), drift[1](point), drift[2](point)));
            const auto& thermal = species.thermal;
            const double speed =
                std::hypot(thermal[0](point), thermal[1](point), thermal[2](point)) * std::numbers::inv_sqrt3;
            const double debye_length = speed * std::sqrt(species.mass / density) / std::abs(species.charge);
            if (speed > 0) profile.shortest_debye_length = std::min(profile.shortest_debye_length, debye_length);
        }
        const std::int64_t seen = filled[i + 1] - filled[std::max<std::int64_t>(0, i + 1 - in_box)];
        profile.filled_cells = std::max(profile.filled_cells, double(seen) * cells_each);
    }
    return profile;
}

void check_species(const Deck& deck, const Mesh& mesh, const Species& species, const Profile& profile,
                   std::vector<std::string>& warnings) {
    const double widest = *std::max_element(mesh.spacing.begin(), mesh.spacing.begin() + mesh.dimensions());
    if (widest > max_cell_in_debye_lengths * profile.shortest_debye_length) {
        warnings.push_back(fmt::format(
            "cells are {:.3g} Debye lengths wide for {}, which may heat until that length, {:.3g}, is resolved; finer "
            "cells or a higher order help",
            widest / profile.shortest_debye_length, species.name, profile.shortest_debye_length * mesh.units.length));
    }
    if (deck.window_start && !WindowInjection::common_speed(species)) {
        warnings.push_back(
            fmt::format("the drift of {} varies, so the window takes it in as if it had waited at rest", species.name));
    }
    const bool bunch = mesh.dimensions() > 1 && !species.density.constant();
    if (bunch && deck.solver == Solver::electromagnetic && profile.fastest_drift > fastest_static_drift) {
        warnings.push_back(
            fmt::format("{} starts without the fields of its motion, and will radiate as they form", species.name));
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

void check_laser(const Deck& deck, const Laser& laser, std::vector<std::string>& warnings) {
    const Axis& x = deck.axes[0];
    if (const double cells = laser.wavelength / x.spacing(); cells < min_cells_per_wave) {
        warnings.push_back(fmt::format("a laser has {:.2g} cells to a wavelength, and will travel too slowly", cells));
    }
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
    for (int a = 0; a < mesh.dimensions(); ++a) reals += 4 * MaxwellSolver::pml_points(mesh, a);
    const std::uint64_t sums = mesh.points() * ((electrostatic ? 1 : 4) + int(deck.smoothing > 0));
    const bool solves = electrostatic || deck.background != Background::matched;
    return reals * mesh.real_bytes() + sums * sizeof(kernel::int64) + (solves ? PoissonSolver::bytes_for(mesh) : 0);
}

}  // namespace

ResourceEstimate estimate_resources(const Deck& deck) {
    const Mesh mesh(deck);
    ResourceEstimate estimate{.device_bytes = grid_bytes(deck, mesh)};
    double frequency_squared = 0;
    for (const Species& species : deck.species) {
        const Profile profile = species.positions.empty() ? sample_profile(deck, mesh, species) : Profile{};
        const std::int64_t count =
            std::llround(profile.filled_cells * species.per_cell) + std::ssize(species.positions);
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
        check_species(deck, mesh, species, profile, estimate.warnings);
    }
    check_step(deck, mesh, std::sqrt(frequency_squared), estimate.warnings);
    for (const Laser& laser : deck.lasers) check_laser(deck, laser, estimate.warnings);
    return estimate;
}

}  // namespace trine::particles
