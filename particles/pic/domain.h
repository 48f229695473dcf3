// Domain decomposition over MPI ranks. There are two schemes, which docs/mpi.md describes:
//
//   - Slabs: a rank owns a range of the planes normal to the grid's last axis, and the particles in them.
//   - Particle decomposition: a rank owns a share of the particles, and every rank advances the whole grid.
//
// In both, every rank allocates the whole grid, so an index is the same as in a single process. With slabs, a rank
// keeps only its own planes and their ghost (guard) cells up to date.
#pragma once

#include "compute/queue.h"
#include "compute/ranks.h"
#include "particles/pic/mesh.h"

namespace trine::particles {

enum Side { lower_side, upper_side };
inline constexpr std::array<Side, 2> sides{lower_side, upper_side};

class Domain {
public:
    /// The planes of ghost cells on each side. The gather reads two. Advancing B in those needs three planes of E.
    static constexpr int magnetic_ghosts = 2, electric_ghosts = 3;

    Domain(const Mesh& mesh, const Deck& deck, Ranks& ranks);

    static bool suits_slabs(const Deck& deck, int ranks);
    /// The planes of ghost cells that the deposit writes, or that the filter reads.
    static int current_ghosts(const Deck& deck);

    [[nodiscard]] Ranks& ranks() const { return ranks_; }
    [[nodiscard]] bool has_slabs() const { return slabs_; }
    [[nodiscard]] int axis() const { return mesh_.dimensions() - 1; }
    /// The rank that owns the next slab, or Ranks::no_rank at a wall.
    [[nodiscard]] int neighbour(Side side) const;
    /// This rank's cells of the box, along the decomposed axis.
    [[nodiscard]] Range cells() const { return ranks_.block_of(mesh_.grid.cells[axis()]); }
    /// Whether a newly loaded particle belongs to this rank.
    [[nodiscard]] bool owns_particle(std::int64_t cell_along_axis, std::uint64_t serial) const;

    /// The stored planes, with the PML. A 1D grid counts as one plane.
    [[nodiscard]] int plane_count() const { return mesh_.dimensions() > 1 ? mesh_.grid.points[axis()] : 1; }
    /// The planes that a rank measures and saves. Without slabs the first rank has them all.
    [[nodiscard]] Range planes(int rank) const;
    [[nodiscard]] Range planes() const { return planes(ranks_.rank()); }
    /// Whether the grid point is in those planes.
    [[nodiscard]] bool measures(const Index& at) const { return planes().has(mesh_.dimensions() > 1 ? at[axis()] : 0); }
    /// The part of an array that lies in this rank's planes, if each plane has the same number of items.
    [[nodiscard]] Range part_of(std::size_t items) const { return planes().times(items / plane_count()); }

    /// Calls visit(Range) for the planes that this rank advances, with `margin` ghost planes: twice, if they wrap.
    template <class Visit>
    void for_planes(int margin, const Visit& visit) const {
        const int all = plane_count();
        if (!slabs_) return visit(Range{0, std::size_t(all)});
        const int first = int(planes().first) - (neighbour(lower_side) != Ranks::no_rank ? margin : 0);
        const int end = int(planes().end()) + (neighbour(upper_side) != Ranks::no_rank ? margin : 0);
        const auto run = [&](int from, int to) { visit(Range{std::size_t(from), std::size_t(to - from)}); };
        run(std::max(first, 0), std::min(end, all));
        if (first < 0) run(first + all, all);
        if (end > all) run(0, end - all);
    }
    /// The same, with ranges of segments (kernels/grid.h).
    template <class Visit>
    void for_segments(int margin, const Visit& visit) const {
        for_planes(margin, [&](Range run) { visit(run.times(mesh_.grid.segments / plane_count())); });
    }

    /// Brings every slab's part of an array to the first rank.
    template <class T>
    void gather(Queue& queue, Buffer<T>& values) const {
        for (int rank = 1; slabs_ && rank < ranks_.size(); ++rank) {
            if (!ranks_.is_root() && rank != ranks_.rank()) continue;
            const Range part = planes(rank).times(values.size() / plane_count());
            std::vector<T> moved(part.count);
            if (ranks_.is_root()) {
                ranks_.receive(rank, std::span(moved));
                queue.upload(values, moved, part.first);
            } else {
                queue.download(moved, values, part.first);
                ranks_.send(0, std::span(moved));
            }
        }
    }

private:
    const Mesh& mesh_;
    Ranks& ranks_;
    bool slabs_;
};

}  // namespace trine::particles
