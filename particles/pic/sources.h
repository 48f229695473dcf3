// The charge and the current on the grid, in fixed point, so that they do not depend on the order of the particles.
#pragma once

#include "compute/archive.h"
#include "compute/rank_sums.h"
#include "particles/pic/halo.h"

namespace trine::particles {

using Sums = Buffer<kernel::int64>;

class Sources {
public:
    /// `peak_charge` is the species' greatest charge densities, added without their signs, in the kernels' units.
    Sources(Queue& queue, const Mesh& mesh, const Domain& domain, const Deck& deck, double peak_charge);

    /// The charge density, and a component of the current, that a sum of 1 stands for.
    [[nodiscard]] double per_charge() const { return per_charge_; }
    [[nodiscard]] double per_current(int axis) const;
    /// Differences of charge density below this are rounding.
    [[nodiscard]] double charge_noise() const;
    [[nodiscard]] double peak_charge() const { return peak_charge_; }

    /// Each is cleared, filled by every rank's `deposit`, and smoothed. In slabs, only the charge is found everywhere.
    void find_charge(const std::function<void()>& deposit);
    void find_current(const std::function<void()>& deposit);

    /// The current, which no step needs, but a snapshot shows.
    void serialise(Archive& archive);

    [[nodiscard]] std::size_t bytes() const { return charge.bytes() + 3 * current[0].bytes() + spare_.bytes(); }

    Sums charge;
    std::array<Sums, 3> current;  ///< if the deck is electromagnetic

private:
    void smooth(Sums& sums, int component);

    Queue& queue_;
    const Mesh& mesh_;
    const Domain& domain_;
    int passes_, halo_width_;
    Halo halo_;
    RankSums over_ranks_;
    double peak_charge_, per_charge_;
    Sums spare_;
};

}  // namespace trine::particles
