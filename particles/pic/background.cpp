#include "particles/pic/background.h"

namespace trine::particles {
namespace {

constexpr double sampling_error = 1e-3;  // of the peak density: a net charge below this comes from chance

bool in_box(const Mesh& mesh, const Index& node) {
    for (int a = 0; a < 3; ++a) {
        if (node[a] < mesh.grid.first[a] || node[a] > mesh.grid.first[a] + mesh.grid.cells[a]) return false;
    }
    return true;
}

}  // namespace

Sums background_charge(Queue& queue, const Mesh& mesh, const Deck& deck, const Sources& sources) {
    std::vector<kernel::int64> sums = queue.download(sources.charge);
    if (deck.background == Background::matched) {
        for (kernel::int64& sum : sums) sum = -sum;
        return queue.upload(sums);
    }
    __int128 total = 0;
    for (const kernel::int64 sum : sums) total += sum;
    auto mean = kernel::int64(total / mesh.cells());
    if (deck.background == Background::none) {
        const double net = double(mean) * sources.per_charge();
        if (!std::ranges::all_of(mesh.axes, &Axis::periodic)) {
            mean = 0;
        } else if (std::abs(net) > sampling_error * sources.peak_charge()) {
            throw input_error(
                "{}: a periodic box must be neutral, and its mean charge density is {:g}; add a species, or set "
                "plasma.background to \"uniform\"",
                deck.source, net * mesh.units.charge_density());
        }
    }
    for (std::size_t i = 0; i < sums.size(); ++i) sums[i] = in_box(mesh, mesh.unflat(i)) ? -mean : 0;
    return queue.upload(sums);
}

}  // namespace trine::particles
