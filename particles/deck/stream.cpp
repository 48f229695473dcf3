// Finds a plasma that streams through the box near c, which would be numerically unstable with no correction.
#include "particles/deck/stream.h"

#include <algorithm>

#include "compute/random.h"
#include "particles/deck/readers.h"

namespace trine::particles {
namespace {

constexpr double slowest_stream = 2;  // gamma v / c
constexpr int default_stream_smoothing = 4;

}  // namespace

// This looks in each of several slices across the axis, at the points of a Halton sequence.
std::optional<Stream> stream_along(const Deck& deck, const Species& species, int axis, double slowest) {
    constexpr int slices = 16, samples_in_slice = 256;
    constexpr double dense_fraction = 0.1;
    if (species.tracer || species.charge == 0 || species.drift[axis].constant() == 0.0) return std::nullopt;
    std::array<double, slices> peaks{}, means{};
    Stream stream;
    double peak = 0;
    for (int i = 0; i < slices * samples_in_slice; ++i) {
        const int slice = i / samples_in_slice;
        Point point{};
        for (int a = 0; a < deck.dimensions; ++a) {
            const double across = radical_inverse(i + 1, std::array{2, 3, 5}[a]);
            point[a] = std::lerp(deck.axes[a].lower, deck.axes[a].upper, a == axis ? (slice + 0.5) / slices : across);
        }
        const double density = species.density(point);
        const auto u = [&](int offset) { return std::abs(species.drift[(axis + offset) % 3](point)); };
        if (density <= 0 || u(0) < std::max({slowest, u(1), u(2)})) continue;
        means[slice] += density / samples_in_slice;
        peaks[slice] = std::max(peaks[slice], density);
        if (density > peak) peak = density, stream.densest = point;
    }
    if (2 * std::ranges::count_if(peaks, [&](double density) { return density > dense_fraction * peak; }) < slices)
        return std::nullopt;
    stream.mean_density = std::ranges::max(means);
    return stream;
}

void find_stream(Section& root, Deck& deck) {
    if (deck.solver == Solver::electrostatic || deck.dimensions == 1) return;
    for (int axis = 0; axis < deck.dimensions && !deck.stream_axis; ++axis) {
        const auto streams = [&](const Species& one) {
            return stream_along(deck, one, axis, slowest_stream).has_value();
        };
        if (std::ranges::any_of(deck.species, streams)) deck.stream_axis = axis;
    }
    if (deck.stream_axis && !root.section("plasma").find("smoothing")) deck.smoothing = default_stream_smoothing;
}

}  // namespace trine::particles
