#include "particles/pic/loading.h"

#include <omp.h>

#include <algorithm>
#include <atomic>
#include <cfloat>
#include <mutex>
#include <numeric>

#include "compute/random.h"
#include "foundation/assert.h"
#include "foundation/error.h"
#include "foundation/rounding.h"

namespace trine::particles {
namespace {

constexpr std::int64_t chunk_particles = 1 << 17;
constexpr int draws_per_particle = 7;  // three for its position, and four for its normal deviates
// A quiet start's momenta are a Halton sequence along each row of cells. From row to row they shift by these fractions,
// which are square roots of primes, and so are a Kronecker sequence along y and z.
constexpr std::array<unsigned, 5> quiet_bases{2, 3, 5, 7, 11};
constexpr std::array<double, 5> quiet_steps_y{0.41421356237, 0.73205080757, 0.23606797750, 0.64575131106,
                                              0.31662479036};
constexpr std::array<double, 5> quiet_steps_z{0.60555127546, 0.12310562562, 0.35889894354, 0.79583152331,
                                              0.38516480713};
constexpr Point irrational_steps{0, std::numbers::phi - 1, std::numbers::sqrt2 - 1};

// The lattice of particles in a cell: the deck's, or a square or cubic one if `per_cell` allows.
std::optional<Index> lattice_of(const Species& species, int dimensions) {
    if (species.lattice) return species.lattice;
    const int side = int(std::lround(std::pow(species.per_cell, 1.0 / dimensions)));
    const Index lattice{side, dimensions > 1 ? side : 1, dimensions > 2 ? side : 1};
    return lattice[0] * lattice[1] * lattice[2] == species.per_cell ? std::optional(lattice) : std::nullopt;
}

double uniform(std::uint64_t key, std::uint64_t serial, int draw) {
    return to_unit_interval(split_mix(key, serial * draws_per_particle + draw));
}

double not_negative(const Formula& formula, const Point& point, int dimensions) {
    const double value = formula(point);
    if (value >= 0) return value;
    throw input_error("{} may not be negative, and is {:g} at ({:g})", formula.source(), value,
                      fmt::join(point.begin(), point.begin() + dimensions, ", "));
}

}  // namespace

/// Where a particle starts.
struct Loader::Site {
    std::uint64_t serial;  ///< its number among all sites, which indexes its random numbers
    int number;            ///< within its cell
    std::array<std::int64_t, 3> cell;
    Point fraction, point;
    double density;
};

Loader::Loader(const Mesh& mesh, const Domain& domain, const Deck& deck, int species, double least_density, int threads)
    : mesh_(mesh),
      domain_(domain),
      species_(deck.species[species]),
      copies_(threads > 0 ? threads : omp_get_max_threads(), species_),
      lattice_(lattice_of(species_, mesh.dimensions())),
      least_density_(least_density),
      position_key_(split_mix(split_mix(0, deck.seed), 0)),
      momentum_key_(split_mix(split_mix(0, deck.seed), species)),
      chunk_cells_(std::max<std::int64_t>(1, chunk_particles / species_.per_cell)) {}

bool Loader::is_own(const Site& site) const { return domain_.owns_particle(site.cell[domain_.axis()], site.serial); }

// Random; or on a lattice; or, if `per_cell` fits no lattice, even along x and a Kronecker sequence across it.
Point Loader::position_in_cell(std::uint64_t serial, int number) const {
    Point fraction{};
    for (int a = 0, rest = number; a < mesh_.dimensions(); ++a) {
        if (species_.start == Start::random) {
            fraction[a] = uniform(position_key_, serial, a);
        } else if (lattice_) {
            fraction[a] = (rest % (*lattice_)[a] + 0.5) / (*lattice_)[a];
            rest /= (*lattice_)[a];
        } else {
            fraction[a] =
                a == 0 ? (number + 0.5) / species_.per_cell : std::fmod(0.5 + number * irrational_steps[a], 1);
        }
    }
    return fraction;
}

MomentumDeviates Loader::deviates(const Site& site) const {
    if (species_.start == Start::quiet) {
        const auto even = [&](int dimension) {
            const double shifted =
                radical_inverse(site.cell[0] * species_.per_cell + site.number + 1, quiet_bases[dimension]) +
                double(site.cell[1]) * quiet_steps_y[dimension] + double(site.cell[2]) * quiet_steps_z[dimension];
            return std::max(shifted - std::floor(shifted), DBL_EPSILON);
        };
        return {{inverse_normal(even(0)), inverse_normal(even(1)), inverse_normal(even(2))}, even(3), even(4)};
    }
    // The Box-Muller transform.
    const auto radius = [&](int draw) { return std::sqrt(-2 * std::log(uniform(momentum_key_, site.serial, draw))); };
    const auto angle = [&](int draw) { return 2 * std::numbers::pi * uniform(momentum_key_, site.serial, draw); };
    const double r = radius(3), turn = angle(4);
    return {{r * std::cos(turn), r * std::sin(turn), radius(5) * std::cos(angle(6))},
            uniform(~momentum_key_, site.serial, 0),
            uniform(~momentum_key_, site.serial, 1)};
}

// Cells are numbered with x slowest, so that a moving window's new cells continue the sequence. Tracers at listed
// positions are loaded with column 0.
template <class Visit>
void Loader::for_sites(const LoadPlan& plan, std::int64_t chunk, const Species& species, Visit visit) const {
    const kernel::YeeGrid& grid = mesh_.grid;
    if (!species.positions.empty()) {
        for (std::size_t i = 0; plan.first_column == 0 && i < species.positions.size(); ++i) {
            Site site{.serial = i, .number = int(i), .point = species.positions[i], .density = 0};
            for (int a = 0; a < mesh_.dimensions(); ++a) {
                const double across = (site.point[a] - mesh_.axes[a].lower) / mesh_.axes[a].spacing();
                site.cell[a] = std::clamp(int(across), 0, grid.cells[a] - 1);
                site.fraction[a] = std::clamp(across - double(site.cell[a]), 0.0, std::nextafter(1.0, 0.0));
            }
            visit(site);
        }
        return;
    }
    const std::int64_t in_column = mesh_.cells() / grid.cells[0];
    const std::int64_t first = plan.first_column * in_column + chunk * chunk_cells_;
    const std::int64_t end = std::min(first + chunk_cells_, (plan.first_column + plan.columns) * in_column);
    for (std::int64_t cell = first; cell < end; ++cell) {
        Site site{.cell = {cell / in_column, cell % in_column / grid.cells[2], cell % grid.cells[2]}};
        for (int number = 0; number < species.per_cell; ++number) {
            site.serial = cell * species.per_cell + number;
            site.number = number;
            site.fraction = position_in_cell(site.serial, number);
            for (int a = 0; a < 3; ++a) site.point[a] = mesh_.coordinate(a, double(site.cell[a]) + site.fraction[a]);
            site.density = not_negative(species.density, site.point, mesh_.dimensions());
            if (site.density > least_density_) visit(site);
        }
    }
}

void Loader::for_chunks(const LoadPlan& plan, const std::function<void(const Species&, std::int64_t)>& work) {
    const std::int64_t chunks = std::ssize(plan.offsets) - 1;
    std::exception_ptr failure;
    std::atomic<std::int64_t> first_failed = chunks;
#pragma omp parallel for schedule(dynamic) num_threads(copies_.size()) if (chunks > 1)
    for (std::int64_t chunk = 0; chunk < chunks; ++chunk) {
        try {
            if (chunk < first_failed) work(copies_[omp_get_thread_num()], chunk);
        } catch (...) {
#pragma omp critical(trine_loader_failure)
            if (chunk < first_failed) first_failed = chunk, failure = std::current_exception();
        }
    }
    if (failure) std::rethrow_exception(failure);
}

LoadPlan Loader::make_plan(std::int64_t first_column, std::int64_t columns) {
    const std::int64_t cells = mesh_.cells() / mesh_.grid.cells[0] * columns;
    const std::int64_t chunks = species_.positions.empty() ? divide_up(cells, chunk_cells_) : 1;
    LoadPlan found{first_column, columns, std::vector<std::int64_t>(chunks + 1), std::vector<std::int64_t>(chunks + 1)};
    std::vector<double> peaks(chunks);
    for_chunks(found, [&](const Species& species, std::int64_t chunk) {
        std::int64_t count = 0, own = 0;
        double peak = 0;
        for_sites(found, chunk, species, [&](const Site& site) {
            ++count;
            own += int(is_own(site));
            peak = std::max(peak, site.density);
        });
        found.offsets[chunk + 1] = own;
        found.global_offsets[chunk + 1] = count;
        peaks[chunk] = peak;
    });
    for (auto* counts : {&found.offsets, &found.global_offsets})
        std::partial_sum(counts->begin(), counts->end(), counts->begin());
    found.peak_density = *std::ranges::max_element(peaks);
    return found;
}

void Loader::load(const LoadPlan& plan, double peak_density, const LoadFront& front,
                  const std::function<void(HostParticles&, std::int64_t)>& take) {
    const double plasma_offset = front.plasma_offset;
    std::mutex taking;
    for_chunks(plan, [&](const Species& species, std::int64_t chunk) {
        if (plan.offsets[chunk] == plan.offsets[chunk + 1]) return;
        HostParticles made = zero_particles(mesh_, plan.offsets[chunk + 1] - plan.offsets[chunk]);
        std::int64_t number = next_id_ + plan.global_offsets[chunk];
        MomentumSampler sampler(species.has_temperature, front.speed);
        std::size_t i = 0;
        for_sites(plan, chunk, species, [&](const Site& site) {
            const auto id = std::uint32_t(number++);
            if (!is_own(site)) return;
            TRINE_ASSERT(i < made.cell.size());
            made.id[i] = id;
            const double x = site.fraction[0] + (std::floor(plasma_offset) - plasma_offset);
            const int column = int(double(site.cell[0]) - std::floor(plasma_offset) + std::floor(x));
            made.cell[i] = kernel::encode_cell(mesh_.tiling, std::max(column, 0), int(site.cell[1]), int(site.cell[2]));
            made.weight[i] = site.density / peak_density;
            made.fraction[0][i] = x - std::floor(x);
            for (int a = 1; a < mesh_.dimensions(); ++a) made.fraction[a][i] = site.fraction[a];
            Point spread{};
            for (int a = 0; a < 3; ++a) spread[a] = not_negative(species.thermal[a], site.point, mesh_.dimensions());
            Point u{species.drift[0](site.point), species.drift[1](site.point), species.drift[2](site.point)};
            if (spread != Point{}) u = sampler(u, spread, deviates(site));
            for (int a = 0; a < 3; ++a) made.u[a][i] = u[a];
            ++i;
        });
        TRINE_ASSERT(i == made.cell.size());
        const std::scoped_lock lock(taking);
        take(made, plan.offsets[chunk]);
    });
    next_id_ += plan.total();
}

}  // namespace trine::particles
