#include "particles/pic/loading.h"

#include <omp.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <numeric>

#include "foundation/error.h"
#include "foundation/rounding.h"
#include "compute/random.h"

namespace trine::particles {
namespace {

constexpr std::int64_t piece_particles = 1 << 17;
constexpr int draws_per_particle = 7;  // three for its place, and four for its velocity
constexpr std::array<unsigned, 3> quiet_bases{2, 3, 5};
constexpr Point irrational_steps{0, std::numbers::phi - 1, std::numbers::sqrt2 - 1};

// The deck's own, or a square or a cube if the number is one.
std::optional<Index> lattice_of(const Species& species, int dimensions) {
    if (species.lattice) return species.lattice;
    const int side = int(std::lround(std::pow(species.per_cell, 1.0 / dimensions)));
    const Index lattice{side, dimensions > 1 ? side : 1, dimensions > 2 ? side : 1};
    return lattice[0] * lattice[1] * lattice[2] == species.per_cell ? std::optional(lattice) : std::nullopt;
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
    std::uint64_t serial;
    std::array<std::int64_t, 3> cell;
    Point fraction, point;
    double density;
};

Loader::Loader(const Mesh& mesh, const Domain& domain, const Deck& deck, int species, int threads)
    : mesh_(mesh),
      domain_(domain),
      species_(deck.species[species]),
      copies_(threads > 0 ? threads : omp_get_max_threads(), species_),
      lattice_(lattice_of(species_, mesh.dimensions())),
      key_(split_mix(split_mix(0, deck.seed), species)),
      piece_cells_(std::max<std::int64_t>(1, piece_particles / species_.per_cell)) {}

bool Loader::is_own(const Site& site) const { return domain_.takes(site.cell[domain_.axis()], site.serial); }

double Loader::uniform(std::uint64_t serial, int draw) const {
    return to_unit_interval(split_mix(key_, serial * draws_per_particle + draw));
}

Point Loader::place_in_cell(std::uint64_t serial, int number) const {
    Point fraction{};
    for (int a = 0, rest = number; a < mesh_.dimensions(); ++a) {
        if (species_.start == Start::random) {
            fraction[a] = uniform(serial, a);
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

Point Loader::normal_deviates(std::uint64_t serial) const {
    if (species_.start == Start::quiet) {
        Point deviates{};
        for (int a = 0; a < 3; ++a) deviates[a] = inverse_normal(radical_inverse(serial + 1, quiet_bases[a]));
        return deviates;
    }
    // Box and Muller.
    const auto radius = [&](int draw) { return std::sqrt(-2 * std::log(uniform(serial, draw))); };
    const auto angle = [&](int draw) { return 2 * std::numbers::pi * uniform(serial, draw); };
    const double r = radius(3), turn = angle(4);
    return {r * std::cos(turn), r * std::sin(turn), radius(5) * std::cos(angle(6))};
}

// Cells are numbered with x slowest, so that a window's new ones follow on. Single tracers come with the first columns.
template <class Visit>
void Loader::for_sites(const Census& census, std::int64_t piece, const Species& species, Visit visit) const {
    const kernel::YeeGrid& grid = mesh_.grid;
    if (!species.positions.empty()) {
        for (std::size_t i = 0; census.first_column == 0 && i < species.positions.size(); ++i) {
            Site site{.serial = i, .point = species.positions[i], .density = 0};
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
    const std::int64_t first = census.first_column * in_column + piece * piece_cells_;
    const std::int64_t end = std::min(first + piece_cells_, (census.first_column + census.columns) * in_column);
    for (std::int64_t cell = first; cell < end; ++cell) {
        Site site{.cell = {cell / in_column, cell % in_column / grid.cells[2], cell % grid.cells[2]}};
        for (int number = 0; number < species.per_cell; ++number) {
            site.serial = cell * species.per_cell + number;
            site.fraction = place_in_cell(site.serial, number);
            for (int a = 0; a < 3; ++a) site.point[a] = mesh_.coordinate(a, double(site.cell[a]) + site.fraction[a]);
            site.density = not_negative(species.density, site.point, mesh_.dimensions());
            if (site.density > 0) visit(site);
        }
    }
}

void Loader::for_pieces(const Census& census, const std::function<void(const Species&, std::int64_t)>& work) {
    const std::int64_t pieces = std::ssize(census.begins) - 1;
    std::exception_ptr failure;
    std::atomic<std::int64_t> first_failed = pieces;
#pragma omp parallel for schedule(dynamic) num_threads(copies_.size()) if (pieces > 1)
    for (std::int64_t piece = 0; piece < pieces; ++piece) {
        try {
            if (piece < first_failed) work(copies_[omp_get_thread_num()], piece);
        } catch (...) {
#pragma omp critical(trine_loader_failure)
            if (piece < first_failed) first_failed = piece, failure = std::current_exception();
        }
    }
    if (failure) std::rethrow_exception(failure);
}

Census Loader::census(std::int64_t first_column, std::int64_t columns) {
    const std::int64_t cells = mesh_.cells() / mesh_.grid.cells[0] * columns;
    const std::int64_t pieces = species_.positions.empty() ? divide_up(cells, piece_cells_) : 1;
    Census found{first_column, columns, std::vector<std::int64_t>(pieces + 1), std::vector<std::int64_t>(pieces + 1)};
    std::vector<double> peaks(pieces);
    for_pieces(found, [&](const Species& species, std::int64_t piece) {
        std::int64_t count = 0, own = 0;
        double peak = 0;
        for_sites(found, piece, species, [&](const Site& site) {
            ++count;
            own += int(is_own(site));
            peak = std::max(peak, site.density);
        });
        found.begins[piece + 1] = own;
        found.numbers[piece + 1] = count;
        peaks[piece] = peak;
    });
    for (auto* counts : {&found.begins, &found.numbers})
        std::partial_sum(counts->begin(), counts->end(), counts->begin());
    found.peak_density = *std::ranges::max_element(peaks);
    return found;
}

void Loader::make(const Census& census, double peak_density, double progress,
                  const std::function<void(const HostParticles&, std::int64_t)>& take) {
    std::mutex taking;
    for_pieces(census, [&](const Species& species, std::int64_t piece) {
        if (census.begins[piece] == census.begins[piece + 1]) return;
        HostParticles made;
        std::int64_t number = made_ + census.numbers[piece];
        for_sites(census, piece, species, [&](const Site& site) {
            const auto id = std::uint32_t(number++);
            if (!is_own(site)) return;
            made.id.push_back(id);
            const double x = site.fraction[0] + (std::floor(progress) - progress);
            const int column = int(double(site.cell[0]) - std::floor(progress) + std::floor(x));
            made.cell.push_back(
                kernel::encode_cell(mesh_.tiling, std::max(column, 0), int(site.cell[1]), int(site.cell[2])));
            made.weight.push_back(site.density / peak_density);
            made.fraction[0].push_back(x - std::floor(x));
            for (int a = 1; a < mesh_.dimensions(); ++a) made.fraction[a].push_back(site.fraction[a]);
            Point spread{};
            for (int a = 0; a < 3; ++a) spread[a] = not_negative(species.thermal[a], site.point, mesh_.dimensions());
            const Point deviates = spread == Point{} ? spread : normal_deviates(site.serial);
            for (int a = 0; a < 3; ++a) made.u[a].push_back(species.drift[a](site.point) + spread[a] * deviates[a]);
        });
        const std::scoped_lock lock(taking);
        take(made, census.begins[piece]);
    });
    made_ += census.total();
}

}  // namespace trine::particles
