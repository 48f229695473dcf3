#include "particles/pic/domain.h"

namespace trine::particles {
namespace {

constexpr int deposit_reach = 3;  // planes: two for a cubic shape function, and one for the move
// A rank takes this many consecutive particles at a time, so that its tiles are not all nearly empty.
constexpr std::uint64_t block_particles = 64;

}  // namespace

Domain::Domain(const Mesh& mesh, const Deck& deck, Ranks& ranks)
    : mesh_(mesh), ranks_(ranks), slabs_(suits_slabs(deck, ranks.size())) {}

// The electrostatic solver needs all the charge at once, and with no CFL limit its particles may jump over a slab.
// The Cherenkov corrector reaches beyond the ghost cells.
bool Domain::suits_slabs(const Deck& deck, int ranks) {
    return ranks > 1 && deck.dimensions > 1 && deck.solver == Solver::electromagnetic &&
           deck.stream_axis != deck.dimensions - 1 &&
           deck.axes[deck.dimensions - 1].cells / ranks >= 2 * current_ghosts(deck);
}

int Domain::current_ghosts(const Deck& deck) { return std::max(deposit_reach, deck.smoothing); }

int Domain::neighbour(Side side) const {
    const int size = ranks_.size(), next = ranks_.rank() + (side == lower_side ? -1 : 1);
    if (next >= 0 && next < size) return next;
    return mesh_.grid.periodic[axis()] != 0 ? (next + size) % size : Ranks::no_rank;
}

bool Domain::owns_particle(std::int64_t cell_along_axis, std::uint64_t serial) const {
    if (ranks_.size() == 1) return true;
    return slabs_ ? cells().has(cell_along_axis) : int(serial / block_particles % ranks_.size()) == ranks_.rank();
}

// The first and last slabs also own the PML and the walls.
Range Domain::planes(int rank) const {
    const std::size_t all = plane_count();
    if (!slabs_) return {0, rank == 0 ? all : 0};
    const Range own = ranks_.block_of(mesh_.grid.cells[axis()], rank);
    const std::size_t first = rank == 0 ? 0 : mesh_.grid.first[axis()] + own.first;
    const std::size_t end = rank + 1 == ranks_.size() ? all : mesh_.grid.first[axis()] + own.end();
    return {first, end - first};
}

}  // namespace trine::particles
