// Tunnel ionisation of one charge state. kernels/field_ionisation.h has the rate.
#pragma once

#include "particles/pic/kernels/field_ionisation.h"
#include "particles/pic/processes/events.h"

namespace trine::particles {

class FieldIoniser {
public:
    FieldIoniser(Queue& queue, const Mesh& mesh, const Deck& deck, int species);

    [[nodiscard]] int species() const { return species_; }
    /// After that pass has pushed the ions. Removes those that are ionised, and adds their products to `births`.
    void apply(ParticleSpecies& ions, const ParticlePass& pass, IonisationEvents& events, Births& births);

private:
    Queue& queue_;
    const Deck& deck_;
    int species_;
    kernel::FieldIonisationArgs args_;
};

}  // namespace trine::particles
