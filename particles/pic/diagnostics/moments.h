// A species' density, current and temperature on the nodes of the box, and their averages over the steps before a
// snapshot.
//
// With <> the mean over the particles near a node, and V = <v>, the temperature in the frame that moves at V is
//
//     T = m (<u . v> - <u> . V) / (3 sqrt(1 - V^2)),
//
// which is exact for a drifting Maxwell-Juttner distribution.
#pragma once

#include <deque>

#include "particles/pic/species.h"

namespace trine::particles {

class Moments {
public:
    Moments(Queue& queue, const Mesh& mesh, const Domain& domain, const Deck& deck,
            std::deque<ParticleSpecies>& species);

    /// Adds the step to the averages, if it belongs to them.
    void end_step(std::int64_t step);
    /// In the deck's units, with x fastest. At a snapshot's step, a moment that the deck averages is that average.
    [[nodiscard]] std::vector<double> values(const MomentField& field, std::int64_t step);
    void serialise(Archive& archive);

private:
    using Key = std::pair<int, int>;  // a species, and one of the sums of kernels/moments.h

    struct Average {
        std::map<Key, std::vector<double>> totals;
        std::int64_t samples = 0, snapshot = -1;  // that the totals have, and are for
    };

    void add_step(Average& average, std::int64_t snapshot, std::int64_t step);
    /// The densities of those sums, now.
    [[nodiscard]] std::map<Key, std::vector<double>> deposit(const std::vector<Key>& keys);

    Queue& queue_;
    const Mesh& mesh_;
    const Domain& domain_;
    const Deck& deck_;
    std::deque<ParticleSpecies>& species_;
    Index nodes_{};
    Buffer<kernel::int64> sums_;
    std::vector<Key> averaged_;
    std::array<Average, 2> averages_;  // for the regular snapshots, and for the last, whose steps may overlap those
};

}  // namespace trine::particles
