#include "particles/pic/profiles.h"

#include <Eigen/Geometry>
#include <bit>
#include <cfloat>
#include <numbers>
#include <numeric>
#include <unordered_map>

#include "compute/random.h"
#include "foundation/rounding.h"
#include "particles/pic/processes/flux_injection.h"
#include "particles/pic/window_injection.h"

namespace trine::particles {
namespace {

constexpr double max_samples = 1 << 21;

// How many columns of a species' plasma are ever in the box.
double columns_visited(const Deck& deck, const Mesh& mesh, const Species& species) {
    const double end = double(deck.steps) * mesh.dt;
    const double window_cells = std::max(0.0, end - deck.window_start.value_or(HUGE_VAL) / mesh.units.time);
    return mesh.grid.cells[0] +
           std::max(0.0, std::floor(WindowInjection(deck, species).plasma_offset(window_cells, end)));
}

// Cell centres. If there are too many cells it skips some, transversely before along x. Each column then samples
// different transverse cells, so that a thin channel is still found.
class SamplePoints {
public:
    SamplePoints(const Mesh& mesh, double length)
        : columns(std::int64_t(std::min(length, max_samples / (mesh.dimensions() > 1 ? 64 : 1)))),
          mesh_(mesh),
          stride_(length / double(columns)) {
        const double across = std::pow(max_samples / double(columns), 1.0 / std::max(1, mesh.dimensions() - 1));
        for (const int a : {1, 2}) counts_[a] = std::min(mesh.grid.cells[a], int(across));
    }

    [[nodiscard]] std::int64_t in_column() const { return std::int64_t(counts_[1]) * counts_[2]; }
    [[nodiscard]] std::int64_t columns_in_box() const {
        return std::max<std::int64_t>(1, std::llround(mesh_.grid.cells[0] / stride_));
    }
    [[nodiscard]] double cells_each() const {
        return stride_ * mesh_.grid.cells[1] * mesh_.grid.cells[2] / double(in_column());
    }
    [[nodiscard]] Point operator[](std::int64_t i) const {
        const std::int64_t column = i / in_column(), within = i % in_column();
        return {mesh_.coordinate(0, (double(column) + 0.5) * stride_), middle(1, within % counts_[1], column),
                middle(2, within / counts_[1], column)};
    }

    std::int64_t columns;

private:
    [[nodiscard]] double middle(int axis, std::int64_t sample, std::int64_t column) const {
        const int cells = mesh_.grid.cells[axis];
        const double offset = counts_[axis] < cells ? radical_inverse(column, axis + 1) : 0.5;
        return mesh_.coordinate(axis, std::floor((double(sample) + offset) * cells / counts_[axis]) + 0.5);
    }

    const Mesh& mesh_;
    double stride_;  // cells along x
    Index counts_{};
};

// Densities are in classes, each 16 times fainter than the last. Those beyond the last are lost in the deposit's
// rounding.
constexpr int class_bits = 4, density_classes = 10;

// A fast bunch acts only through its charge, so its tails are cut too: the faintest classes, as long as they have a
// negligible share of the charge in all. A class that fills far more cells than the next is a halo, and stays.
int classes_kept_in_bunch(std::span<const double> densities, double peak) {
    constexpr double negligible_share = 1e-3, halo_factor = 2;
    std::array<double, density_classes> charges{}, cells{};
    for (const double density : densities) {
        const double depth = std::log2(peak / density) / class_bits;
        if (density <= 0 || depth >= density_classes) continue;
        charges[int(depth)] += density;
        cells[int(depth)] += 1;
    }
    double allowance = negligible_share * std::accumulate(charges.begin(), charges.end(), 0.0);
    int kept = density_classes;
    while (kept > 1 && charges[kept - 1] <= allowance && cells[kept - 1] <= halo_factor * cells[kept - 2])
        allowance -= charges[--kept];
    return kept;
}

void measure_motion(const Species& species, const SamplePoints& points, std::span<const double> densities,
                    Profile& profile) {
    const auto vector_at = [&](const std::array<Formula, 3>& formulas, const Point& point) {
        return Eigen::Vector3d(formulas[0](point), formulas[1](point), formulas[2](point));
    };
    Eigen::AlignedBox3d drifts;
    Eigen::Vector3d flux = Eigen::Vector3d::Zero();
    double total = 0;
    for (std::int64_t i = 0; i < std::ssize(densities); ++i) {
        if (densities[i] <= profile.least_density) continue;
        const Point point = points[i];
        const Eigen::Vector3d drift = vector_at(species.drift, point);
        drifts.extend(drift);
        profile.fastest_drift = std::max(profile.fastest_drift, drift.norm());
        flux += densities[i] / std::sqrt(1 + drift.squaredNorm()) * drift;
        total += densities[i];
        const double speed = vector_at(species.thermal, point).norm() * std::numbers::inv_sqrt3;
        const double debye_length = speed * std::sqrt(species.mass / densities[i]) / std::abs(species.charge);
        if (speed > 0) profile.shortest_debye_length = std::min(profile.shortest_debye_length, debye_length);
    }
    for (int a = 0; a < 3 && total > 0; ++a) {
        profile.common_drift[a] = std::clamp(0.0, drifts.min()[a], drifts.max()[a]);
        profile.mean_velocity[a] = flux[a] / total;
    }
}

double most_filled_cells(const SamplePoints& points, std::span<const double> densities, double least_density) {
    std::vector<std::int64_t> filled{0};  // before each column
    std::int64_t most = 0;
    for (std::int64_t column = 0; column < points.columns; ++column) {
        filled.push_back(filled.back() +
                         std::ranges::count_if(densities.subspan(column * points.in_column(), points.in_column()),
                                               [&](double density) { return density > least_density; }));
        most = std::max(most, filled.back() - filled[std::max<std::int64_t>(0, column + 1 - points.columns_in_box())]);
    }
    return double(most) * points.cells_each();
}

/// Whether the species has a density worth injecting anywhere from the front of the first box on.
bool reaches_front(const SamplePoints& points, std::span<const double> densities, double peak) {
    constexpr double negligible_density = 1e-3;
    const std::int64_t front = std::min(points.columns_in_box(), points.columns) - 1;
    return std::ranges::max(densities.subspan(front * points.in_column())) > negligible_density * peak;
}

/// A large bunch is judged by an even sample, whose stride shares no factor with the bases of a Halton sequence.
Profile sample_bunch(const Mesh& mesh, const Bunch& bunch) {
    constexpr std::int64_t most_samples = 1 << 20, product_of_bases = 30030;
    std::int64_t stride = divide_up(bunch.size(), most_samples);
    while (std::gcd(stride, product_of_bases) > 1) ++stride;
    std::unordered_map<int, double> weight_in_cell;
    Eigen::AlignedBox3d momenta;
    Eigen::Vector3d flux = Eigen::Vector3d::Zero();
    double inside = 0, outside = 0;
    for (std::int64_t i = 0; i < bunch.size(); i += stride) {
        const BunchParticle particle = bunch[i];
        const std::optional<Place> place = mesh.locate(particle.position);
        (place ? inside : outside) += particle.weight;
        if (!place) continue;
        weight_in_cell[mesh.code_of(place->cell)] += particle.weight;
        const Eigen::Vector3d u(particle.u.data());
        momenta.extend(u);
        flux += particle.weight / std::sqrt(1 + u.squaredNorm()) * u;
    }
    Profile profile{.filled_cells = double(weight_in_cell.size()), .share_outside = outside / (inside + outside)};
    if (inside == 0) return profile;
    double heaviest_cell = 0;
    for (const auto& cell : weight_in_cell) heaviest_cell = std::max(heaviest_cell, double(stride) * cell.second);
    profile.peak_density = std::max(heaviest_cell, bunch.largest_weight()) / mesh.cell_volume() / mesh.units.density;
    profile.fastest_drift =
        flux.norm() / std::sqrt(std::max(inside * inside - flux.squaredNorm(), DBL_EPSILON * inside * inside));
    for (int a = 0; a < 3; ++a) {
        profile.common_drift[a] = std::clamp(0.0, momenta.min()[a], momenta.max()[a]);
        // Sampling noise would make every bunch oblique.
        constexpr double negligible_angle = 1e-3;
        profile.mean_velocity[a] = std::abs(flux[a]) > negligible_angle * flux.norm() ? flux[a] / inside : 0;
    }
    return profile;
}

using Products = Eigen::MatrixX<long double>;  // since their sums cancel

/// [s, t]: the sum over the cells of the product of two species' charge densities. A very large grid gives one
/// random cell of each few.
Products charge_products(const Mesh& mesh, std::span<const Species* const> species) {
    constexpr std::int64_t most_cells = 1 << 24;
    const auto is_uniform = [](const Species* one) { return one->density.constant().has_value(); };
    const std::int64_t cells = std::ranges::all_of(species, is_uniform) ? 1 : mesh.cells();
    Eigen::VectorX<long double> charges(species.size());
    Products products = Products::Zero(charges.size(), charges.size());
    const std::int64_t stride = divide_up(cells, most_cells);
    for (std::int64_t first = 0; first < cells; first += stride) {
        const std::int64_t cell = first + std::int64_t(split_mix(0, first) % std::min(stride, cells - first));
        const Point point = mesh.cell_centre(cell);
        for (int s = 0; s < charges.size(); ++s) charges[s] = species[s]->charge * species[s]->density(point);
        products += charges.lazyProduct(charges.transpose());
    }
    return products;
}

}  // namespace

Profile sample_profile(const Deck& deck, const Mesh& mesh, const Species& species) {
    constexpr double fast_drift = 1;
    if (species.bunch) return sample_bunch(mesh, *species.bunch);
    Profile profile;
    if (!species.positions.empty()) {
        for (int a = 0; a < 3; ++a) profile.common_drift[a] = species.drift[a].constant().value_or(0);
        return profile;
    }
    const SamplePoints points(mesh, columns_visited(deck, mesh, species));
    std::vector<double> densities(points.columns * points.in_column());
    for (std::int64_t i = 0; i < std::ssize(densities); ++i)
        densities[i] = species.density(points[i]) / mesh.units.density;
    const double peak = profile.peak_density = std::max(std::ranges::max(densities), 0.0);
    profile.is_injected = deck.window_start && reaches_front(points, densities, peak);
    profile.least_density = std::ldexp(peak, -class_bits * density_classes);
    measure_motion(species, points, densities, profile);
    const auto [x, y, z] = profile.common_drift;
    if (std::hypot(x, y, z) > fast_drift && !profile.is_injected)
        profile.least_density = std::ldexp(peak, -class_bits * classes_kept_in_bunch(densities, peak));
    profile.filled_cells = most_filled_cells(points, densities, profile.least_density);
    return profile;
}

InjectedPeaks sample_injection(const Deck& deck, const Mesh& mesh, const Injection& injection) {
    double peak = 0;
    Point at_peak{};
    for (int i = 0; i < (injection.flux.constant() ? 1 : max_samples / 8); ++i) {
        Point point{};
        for (int a = 0; a < mesh.dimensions(); ++a) {
            const double share =
                a == injection.wall.axis ? injection.wall.end : radical_inverse(i, std::array{3, 5, 7}[a]);
            point[a] = mesh.coordinate(a, share * mesh.grid.cells[a]);
        }
        const double time = radical_inverse(i, 2) * double(deck.steps) * deck.dt;
        if (const double flux = injection.flux(point, {.t = time}); flux > peak) peak = flux, at_peak = point;
    }
    if (peak == 0) return {};
    const double speed = deck.light_speed() * injection.entry_speed(at_peak);
    return {peak * weight_per_flux(deck, mesh, injection), speed > 0 ? peak / speed / mesh.units.density : 0};
}

// The squared net charge of any set of species is a sum of their products, so every set can be tried. A species that is
// too faint to upset that sum is in none.
std::vector<bool> neutral_set(const Deck& deck, const Mesh& mesh) {
    constexpr std::size_t most_species = 16;
    constexpr double rounding = 1e-16, faintest_member = 1e-12;  // of the sum of the squares
    std::vector<const Species*> charged;
    for (const Species& species : deck.species) {
        if (!species.tracer && species.charge != 0 && charged.size() < most_species) charged.push_back(&species);
    }
    std::vector<bool> is_member(deck.species.size());
    const auto positive = std::ranges::count_if(charged, [](const Species* one) { return one->charge > 0; });
    if (positive == 0 || positive == std::ssize(charged)) return is_member;

    const Products products = charge_products(mesh, charged);
    unsigned best = 0;
    for (unsigned set = 1; set < 1U << charged.size(); ++set) {
        std::vector<int> members;
        for (int s = 0; s < std::ssize(charged); ++s) {
            if ((set >> s & 1) != 0) members.push_back(s);
        }
        const Products own = products(members, members);
        const bool cancels =
            own.sum() < rounding * own.trace() && own.diagonal().minCoeff() > faintest_member * own.trace();
        if (cancels && std::popcount(set) > std::popcount(best)) best = set;
    }
    for (std::size_t s = 0; s < charged.size(); ++s) is_member[charged[s] - deck.species.data()] = (best >> s & 1) != 0;
    return is_member;
}

}  // namespace trine::particles
