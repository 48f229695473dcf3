// Everything that changes particles, or makes them, apart from the fields' push and the moving window.
#pragma once

#include "particles/pic/diagnostics/ledger.h"
#include "particles/pic/processes/coulomb_collisions.h"
#include "particles/pic/processes/field_ionisation.h"
#include "particles/pic/processes/gas_collisions.h"

namespace trine::particles {

class Processes {
public:
    Processes(Queue& queue, const Mesh& mesh, const Domain& domain, const Deck& deck);

    /// Collisions with gases, ionisation and injection, between that pass and the sort.
    Births after_push(std::deque<ParticleSpecies>& species, const ParticlePass& pass, Ledger& ledger);
    /// Coulomb collisions, which need each rank to have all of a cell's particles.
    void after_sort(std::deque<ParticleSpecies>& species, std::int64_t step);

private:
    const Mesh& mesh_;
    const Deck& deck_;
    IonisationEvents events_;
    std::vector<GasCollider> gas_colliders_;
    std::vector<FieldIoniser> ionisers_;
    std::optional<CoulombCollider> coulomb_collider_;
};

}  // namespace trine::particles
