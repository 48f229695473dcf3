// Finds a plasma that streams through the box near c, which would be numerically unstable with no correction.
#include <algorithm>

#include "compute/random.h"
#include "particles/deck/readers.h"

namespace trine::particles {
namespace {

constexpr double slowest_stream = 2;  // gamma v / c
constexpr int default_stream_smoothing = 4;

// A stream is dense and fast over at least half of the box's length along its drift, unlike a bunch. This looks in each
// of several slices across that axis, at the points of a Halton sequence.
bool streams_along(const Deck& deck, const Species& species, int axis) {
    constexpr int slices = 16, samples_in_slice = 256;
    constexpr double dense_fraction = 0.1;
    if (species.tracer || species.charge == 0 || species.drift[axis].constant() == 0.0) return false;
    std::array<double, slices> fast_density{};
    for (int i = 0; i < slices * samples_in_slice; ++i) {
        const int slice = i / samples_in_slice;
        Point point{};
        for (int a = 0; a < deck.dimensions; ++a) {
            const double across = radical_inverse(i + 1, std::array{2, 3, 5}[a]);
            point[a] = std::lerp(deck.axes[a].lower, deck.axes[a].upper, a == axis ? (slice + 0.5) / slices : across);
        }
        const double density = species.density(point);
        if (density <= fast_density[slice]) continue;
        const auto u = [&](int offset) { return std::abs(species.drift[(axis + offset) % 3](point)); };
        if (u(0) >= std::max({slowest_stream, u(1), u(2)})) fast_density[slice] = density;
    }
    const double least = dense_fraction * std::ranges::max(fast_density);
    return 2 * std::ranges::count_if(fast_density, [&](double density) { return density > least; }) >= slices;
}

}  // namespace

void find_stream(Section& root, Deck& deck) {
    if (deck.solver == Solver::electrostatic || deck.dimensions == 1) return;
    for (int axis = 0; axis < deck.dimensions && !deck.stream_axis; ++axis) {
        if (std::ranges::any_of(deck.species, [&](const Species& one) { return streams_along(deck, one, axis); }))
            deck.stream_axis = axis;
    }
    if (deck.stream_axis && !root.section("plasma").find("smoothing")) deck.smoothing = default_stream_smoothing;
}

}  // namespace trine::particles
