#include "particles/pic/processes/flux_injection.h"

#include <numbers>

#include "compute/random.h"

namespace trine::particles {
namespace {

class RandomStream {
public:
    explicit RandomStream(std::uint64_t key) : key_(key) {}
    double uniform() { return to_unit_interval(split_mix(key_, drawn_++)); }
    double normal() { return inverse_normal(uniform()); }

private:
    std::uint64_t key_, drawn_ = 0;
};

double velocity_along(const Point& u, int axis) { return u[axis] / std::hypot(1.0, std::hypot(u[0], u[1], u[2])); }

// By rejection, against a velocity that hardly any particle passes.
Point crossing_momentum(const Injection& injection, const Point& point, MomentumSampler& sampler,
                        RandomStream& random) {
    constexpr double fastest_deviations = 5;
    constexpr int max_attempts = 100'000;
    const int axis = injection.wall.axis, inward = injection.wall.inward();
    Point drift{}, spread{};
    for (int a = 0; a < 3; ++a) drift[a] = injection.drift[a](point), spread[a] = injection.thermal[a](point);
    if (spread == Point{} && inward * drift[axis] >= 0) return drift;
    const double fastest = std::min(std::max(inward * drift[axis], 0.0) + fastest_deviations * spread[axis], 1.0);
    for (int attempt = 0; attempt < max_attempts; ++attempt) {
        const Point u = sampler(
            drift, spread, {{random.normal(), random.normal(), random.normal()}, random.uniform(), random.uniform()});
        if (inward * velocity_along(u, axis) >= fastest * random.uniform()) return u;
    }
    throw input_error("{} points out of the box, so that no particle enters", injection.drift[axis].source());
}

}  // namespace

double weight_per_flux(const Deck& deck, const Mesh& mesh, const Injection& injection) {
    return mesh.cell_volume() / mesh.axes[injection.wall.axis].spacing() * deck.dt / injection.per_step;
}

// An electrostatic particle enters at a random time in the step. An electromagnetic one starts on the wall, where its
// image cancels it, so that its current accounts for all its charge. The injections through a wall share their random
// places and times, so that a neutral flow enters with no noise in its charge.
void inject_flux(const Deck& deck, const Mesh& mesh, int index, std::int64_t step, std::vector<NewParticle>& made) {
    const Injection& injection = deck.injections[index];
    const int normal = injection.wall.axis, b = (normal + 1) % 3, c = (normal + 2) % 3;
    const double last_fraction = mesh.float64 ? std::nextafter(1.0, 0.0) : std::nextafter(1.0f, 0.0f);
    const std::uint64_t key = split_mix(split_mix(1, deck.seed), step);
    const std::uint64_t place_key = split_mix(key, injection.wall.index());
    const std::uint64_t momentum_key = split_mix(key, Wall::count + index);
    MomentumSampler sampler(injection.has_temperature, std::nullopt);
    for (int face = 0; face < mesh.grid.cells[b] * mesh.grid.cells[c]; ++face) {
        const double stagger = std::fmod(face * std::numbers::phi, 1);  // so that a slow rate's cells take turns
        const auto sent_before = [&](std::int64_t n) { return std::floor(double(n) * injection.per_step + stagger); };
        RandomStream places(split_mix(place_key, face)), momenta(split_mix(momentum_key, face));
        for (auto left = int(sent_before(step + 1) - sent_before(step)); left > 0; --left) {
            Place place;
            place.cell[b] = face % mesh.grid.cells[b], place.cell[c] = face / mesh.grid.cells[b];
            place.fraction[b] = places.uniform(), place.fraction[c] = places.uniform();
            place.cell[normal] = injection.wall.end * mesh.grid.cells[normal];
            Point point{};
            for (int a = 0; a < 3; ++a) point[a] = mesh.coordinate(a, place.cell[a] + place.fraction[a]);
            const double time_inside = places.uniform(), time = (double(step + 1) - time_inside) * deck.dt;
            const double flux = injection.flux(point, {.t = time});
            if (flux < 0) {
                throw input_error("{} may not be negative, and is {:g} at t = {:g}", injection.flux.source(), flux,
                                  time);
            }
            if (flux == 0) continue;

            const Point u = crossing_momentum(injection, point, sampler, momenta);
            const double move = deck.solver == Solver::electrostatic ? time_inside * mesh.dt / mesh.spacing[normal] : 0;
            const double position =
                std::clamp(place.cell[normal] + move * velocity_along(u, normal), 0.0, double(mesh.grid.cells[normal]));
            place.cell[normal] = std::min(int(position), mesh.grid.cells[normal] - 1);
            place.fraction[normal] = std::min(position - place.cell[normal], last_fraction);
            made.push_back(
                {mesh.code_of(place.cell), place.fraction, u, flux * weight_per_flux(deck, mesh, injection)});
        }
    }
}

}  // namespace trine::particles
