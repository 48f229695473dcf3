// All of one species' collisions with one gas. kernels/gas_collisions.h has the method.
#pragma once

#include "particles/pic/kernels/gas_collisions.h"
#include "particles/pic/processes/events.h"

namespace trine::particles {

class GasCollider {
public:
    GasCollider(Queue& queue, const Mesh& mesh, const Deck& deck, int species, int gas);

    [[nodiscard]] int species() const { return species_; }
    /// After the push of that step. The energy that the particles lose goes to that accumulator, unless it is null.
    void apply(ParticleSpecies& particles, std::int64_t step, kernel::Ptr<kernel::int64> lost_energy,
               IonisationEvents& events, Births& births);

private:
    /// Returns the peak density, in the deck's units.
    double upload_densities(const Mesh& mesh);

    Queue& queue_;
    const Deck& deck_;
    int species_, gas_;
    std::vector<const GasCollision*> collisions_;  // [channel]
    double most_ionisations_ = 0;                  // of a particle in a step, on average
    Buffer<kernel::GasChannel> channels_;
    Buffer<float> energies_, cross_sections_, densities_;
    kernel::GasCollisionArgs args_{};
};

}  // namespace trine::particles
