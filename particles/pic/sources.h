// The sources of the fields: the charge and current densities on the grid. They are 64-bit fixed-point sums, so they do
// not depend on the order in which particles deposit.
#pragma once

#include "compute/archive.h"
#include "compute/rank_sums.h"
#include "particles/pic/ghost_exchange.h"

namespace trine::particles {

using FixedPointGrid = Buffer<kernel::int64>;

class Sources {
public:
    /// `peak_charge` scales the fixed point: the sum of the species' peak |charge density|, in the kernels' units.
    Sources(Queue& queue, const Mesh& mesh, const Domain& domain, const Deck& deck, double peak_charge);

    /// The charge density, and the current density along an axis, that a fixed-point value of 1 stands for.
    [[nodiscard]] double charge_unit() const { return charge_unit_; }
    [[nodiscard]] double current_unit(int axis) const;
    /// Differences of charge density below this fraction are rounding.
    [[nodiscard]] double relative_noise() const;
    [[nodiscard]] double peak_charge() const { return peak_charge_; }

    /// Clears the grid, calls `deposit`, sums over the ranks and applies the binomial filter. With slabs, the charge is
    /// then valid everywhere, and the current only in this rank's planes.
    void find_charge(const std::function<void()>& deposit);
    void find_current(const std::function<void()>& deposit);

    /// Saves or restores the current. No later step reads it, but a snapshot of this step does.
    void serialise(Archive& archive);
    /// After that, converts sums from the archive's unit, which depends on the run's length and on the release.
    void convert_saved(FixedPointGrid& sums) const;

    [[nodiscard]] std::size_t bytes() const {
        return charge.bytes() + 3 * (current[0].bytes() + unfiltered_current[0].bytes()) + spare_.bytes();
    }

    FixedPointGrid charge;
    std::array<FixedPointGrid, 3> current;             ///< if the deck is electromagnetic
    std::array<FixedPointGrid, 3> unfiltered_current;  ///< if it also has a filter, and wants the balance

private:
    void smooth(FixedPointGrid& sums, int component);

    Queue& queue_;
    const Mesh& mesh_;
    const Domain& domain_;
    int passes_, ghost_width_;
    GhostExchange ghosts_;
    AllReduce over_ranks_;
    double peak_charge_, charge_unit_, saved_unit_ = 0;
    FixedPointGrid spare_;
};

}  // namespace trine::particles
