// Walls at prescribed potentials. Poisson's equation is linear, so each wall's vacuum potential is found once, and is
// added to that of the charge between grounded walls.
#pragma once

#include "particles/pic/poisson.h"

namespace trine::particles {

class Electrodes {
public:
    Electrodes(Queue& queue, const Mesh& mesh, const Deck& deck);

    /// `time` is in the deck's units.
    [[nodiscard]] std::vector<AppliedPotential> at(double time) const;

private:
    const Mesh& mesh_;
    const Deck& deck_;
    std::vector<Buffer<double>> in_vacuum_;
};

}  // namespace trine::particles
