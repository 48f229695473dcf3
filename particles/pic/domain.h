// How ranks divide a plasma. docs/mpi.md describes the two ways.
//
// In slabs, each rank has some planes of the grid across its last axis, and the particles there. Otherwise each has a
// share of the particles, and all advance the same fields. Either way a rank stores arrays for the whole grid, so every
// index is the one that a single process would use; in slabs it keeps only its own planes and their halos up to date.
#pragma once

#include "compute/queue.h"
#include "compute/ranks.h"
#include "particles/pic/mesh.h"

namespace trine::particles {

enum Side { lower_side, upper_side };
inline constexpr std::array<Side, 2> sides{lower_side, upper_side};

class Domain {
public:
    /// The planes beyond a slab in which B and E are kept. Particles feel two, and B there needs a third of E.
    static constexpr int magnetic_halo = 2, electric_halo = 3;

    Domain(const Mesh& mesh, const Deck& deck, Ranks& ranks);

    static bool suits_slabs(const Deck& deck, int ranks);
    /// The planes beyond a slab that its particles deposit in, or that smoothing reads.
    static int current_halo(const Deck& deck);

    [[nodiscard]] Ranks& ranks() const { return ranks_; }
    [[nodiscard]] bool has_slabs() const { return slabs_; }
    [[nodiscard]] int axis() const { return mesh_.dimensions() - 1; }
    /// Nobody, at a wall.
    [[nodiscard]] int neighbour(Side side) const;
    /// Of the box along that axis.
    [[nodiscard]] Range cells() const { return ranks_.share_of(mesh_.grid.cells[axis()]); }
    /// Whether a new particle is this rank's.
    [[nodiscard]] bool takes(std::int64_t cell_along_axis, std::uint64_t serial) const;

    /// That are stored. A grid of one dimension counts as one plane.
    [[nodiscard]] int plane_count() const { return mesh_.dimensions() > 1 ? mesh_.grid.points[axis()] : 1; }
    /// Those that a rank measures and saves. Without slabs the first rank has them all.
    [[nodiscard]] Range planes(int rank) const;
    [[nodiscard]] Range planes() const { return planes(ranks_.rank()); }
    /// The part of an array that lies in them, if it has the same number of items in each plane.
    [[nodiscard]] Range part_of(std::size_t items) const { return planes().times(items / plane_count()); }

    /// Visits the planes that this rank advances, and that many beyond them: in two runs, if they wrap around.
    template <class Visit>
    void for_planes(int margin, const Visit& visit) const {
        const int all = plane_count();
        if (!slabs_) return visit(Range{0, std::size_t(all)});
        const int first = int(planes().first) - (neighbour(lower_side) != Ranks::nobody ? margin : 0);
        const int end = int(planes().end()) + (neighbour(upper_side) != Ranks::nobody ? margin : 0);
        const auto run = [&](int from, int to) { visit(Range{std::size_t(from), std::size_t(to - from)}); };
        run(std::max(first, 0), std::min(end, all));
        if (first < 0) run(first + all, all);
        if (end > all) run(0, end - all);
    }
    /// The same, as the segments that kernels take.
    template <class Visit>
    void for_segments(int margin, const Visit& visit) const {
        for_planes(margin, [&](Range run) { visit(run.times(mesh_.grid.segments / plane_count())); });
    }

    /// Brings every slab's part of an array to the first rank.
    template <class T>
    void assemble(Queue& queue, Buffer<T>& values) const {
        for (int rank = 1; slabs_ && rank < ranks_.size(); ++rank) {
            if (!ranks_.leads() && rank != ranks_.rank()) continue;
            const Range part = planes(rank).times(values.size() / plane_count());
            std::vector<T> moved(part.count);
            if (ranks_.leads()) {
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
