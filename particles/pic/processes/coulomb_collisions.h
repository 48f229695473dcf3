// A deck's Coulomb collisions. kernels/coulomb_collisions.h has the method.
#pragma once

#include <deque>

#include "compute/sort.h"
#include "particles/pic/kernels/coulomb_collisions.h"
#include "particles/pic/processes/events.h"

namespace trine::particles {

class CoulombCollider {
public:
    CoulombCollider(Queue& queue, const Mesh& mesh, const Domain& domain, const Deck& deck);

    /// Once the step has sorted the particles.
    void apply(std::deque<ParticleSpecies>& species, std::int64_t step);

private:
    /// One species' particles, grouped by cell.
    struct CellList {
        kernel::CollidingSpecies arguments{};
        SortItems items;
        Buffer<int> cell_ranges, count;
        // Where ranks divide the particles of a cell, each collides a copy of them all:
        ParticleSet copies;
        Buffer<std::uint32_t> copy_count;
        Range own;
    };

    void gather_copies(ParticleSpecies& species, CellList& list);
    void keep_own_copies(ParticleSpecies& species, const CellList& list);
    void group_by_cell(CellList& list, kernel::DrawKey key);
    void launch(int stage, const CellList& own, const CellList& other);

    Queue& queue_;
    const Mesh& mesh_;
    const Domain& domain_;
    const Deck& deck_;
    std::size_t codes_;  // of cells
    std::map<int, CellList> lists_;
    std::optional<RadixSort> sort_;
    std::size_t sort_capacity_ = 0;
    Buffer<double> screening_;
    kernel::CoulombArgs args_{};
};

}  // namespace trine::particles
