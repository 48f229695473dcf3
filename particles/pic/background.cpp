#include "particles/pic/background.h"

#include <numeric>

namespace trine::particles {
namespace {

constexpr double sampling_error = 1e-3;  // of the peak density: a smaller net charge is sampling noise

// [order - 1][node]: the charge that a uniformly filled cell deposits on its two nodes and on the next node each side.
constexpr std::array<std::array<double, 4>, 3> cell_weights{
    {{0, 1.0 / 2, 1.0 / 2, 0}, {1.0 / 48, 23.0 / 48, 23.0 / 48, 1.0 / 48}, {1.0 / 24, 11.0 / 24, 11.0 / 24, 1.0 / 24}}};

// The density that a uniform plasma would deposit along one axis, with its shape function, image charges and filter.
std::vector<double> uniform_profile(const Mesh& mesh, const Deck& deck, int axis) {
    const int last = mesh.grid.points[axis] - 1;
    std::vector<double> profile(last + 1, mesh.grid.periodic[axis]);
    if (mesh.grid.periodic[axis] != 0) return profile;
    for (int cell = 0; cell < mesh.grid.cells[axis]; ++cell) {
        for (int j = 0; j < 4; ++j) {
            const int node = mesh.grid.first[axis] + cell - 1 + j;
            const int image = node < 0 ? -node : node > last ? 2 * last - node : node;
            profile[image] += (image == node ? 1 : -1) * cell_weights[deck.order - 1][j];
        }
    }
    for (int pass = 0; pass < deck.smoothing; ++pass) {
        std::vector<double> unfiltered = profile;
        unfiltered.front() = unfiltered.back() = 0;
        for (int i = 1; i < last; ++i) profile[i] = (unfiltered[i - 1] + 2 * unfiltered[i] + unfiltered[i + 1]) / 4;
    }
    return profile;
}

}  // namespace

std::vector<kernel::int64> uniform_background(const Mesh& mesh, const Deck& deck, const Sources& sources,
                                              std::vector<kernel::int64> sums) {
    auto mean = double(std::accumulate(sums.begin(), sums.end(), __int128{0}));
    std::array<std::vector<double>, 3> profiles;
    for (int a = 0; a < 3; ++a) {
        profiles[a] = uniform_profile(mesh, deck, a);
        mean /= std::accumulate(profiles[a].begin(), profiles[a].end(), 0.0);
    }
    if (deck.background == Background::none) {
        const double net = mean * sources.charge_unit();
        if (!std::ranges::all_of(mesh.axes, &Axis::periodic)) {
            mean = 0;
        } else if (std::abs(net) > sampling_error * sources.peak_charge()) {
            throw input_error(
                "{}: a periodic box must be neutral, and its mean charge density is {:g}; add a species, or set "
                "plasma.background to \"uniform\"",
                deck.source, net * mesh.units.charge_density());
        }
    }
    for (std::size_t i = 0; i < sums.size(); ++i) {
        const Index at = mesh.unflatten(i);
        sums[i] = -std::llround(mean * profiles[0][at[0]] * profiles[1][at[1]] * profiles[2][at[2]]);
    }
    return sums;
}

}  // namespace trine::particles
