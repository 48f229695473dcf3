#include "particles/pic/domain.h"

namespace trine::particles {
namespace {

constexpr int deposit_reach = 3;             // a cubic shape's two planes, and a move of one
constexpr std::uint64_t dealt_at_once = 64;  // neighbours, so that a rank's tiles are not all nearly empty

}  // namespace

Domain::Domain(const Mesh& mesh, const Deck& deck, Ranks& ranks)
    : mesh_(mesh), ranks_(ranks), slabs_(suits_slabs(deck, ranks.size())) {}

// Poisson's equation needs all the charge at once, and without light's limit a particle may jump over a slab.
bool Domain::suits_slabs(const Deck& deck, int ranks) {
    return ranks > 1 && deck.dimensions > 1 && deck.solver == Solver::electromagnetic &&
           deck.axes[deck.dimensions - 1].cells / ranks >= 2 * current_halo(deck);
}

int Domain::current_halo(const Deck& deck) { return std::max(deposit_reach, deck.smoothing); }

int Domain::neighbour(Side side) const {
    const int size = ranks_.size(), next = ranks_.rank() + (side == lower_side ? -1 : 1);
    if (next >= 0 && next < size) return next;
    return mesh_.grid.periodic[axis()] != 0 ? (next + size) % size : Ranks::nobody;
}

bool Domain::takes(std::int64_t cell_along_axis, std::uint64_t serial) const {
    if (ranks_.size() == 1) return true;
    return slabs_ ? cells().has(cell_along_axis) : int(serial / dealt_at_once % ranks_.size()) == ranks_.rank();
}

// The slabs at the ends also have the absorbing layers and the walls.
Range Domain::planes(int rank) const {
    const std::size_t all = plane_count();
    if (!slabs_) return {0, rank == 0 ? all : 0};
    const Range own = ranks_.share_of(mesh_.grid.cells[axis()], rank);
    const std::size_t first = rank == 0 ? 0 : mesh_.grid.first[axis()] + own.first;
    const std::size_t end = rank + 1 == ranks_.size() ? all : mesh_.grid.first[axis()] + own.end();
    return {first, end - first};
}

}  // namespace trine::particles
