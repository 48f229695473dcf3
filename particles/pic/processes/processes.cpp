#include "particles/pic/processes/processes.h"

#include <set>

#include "particles/pic/processes/flux_injection.h"

namespace trine::particles {

Processes::Processes(Queue& queue, const Mesh& mesh, const Domain& domain, const Deck& deck)
    : mesh_(mesh), deck_(deck), events_(queue, domain.ranks()) {
    std::set<std::pair<int, int>> pairs;
    for (const GasCollision& collision : deck.gas_collisions) pairs.emplace(collision.species, collision.gas);
    for (const auto& [species, gas] : pairs) gas_colliders_.emplace_back(queue, mesh, deck, species, gas);
    for (int s = 0; s < std::ssize(deck.species); ++s) {
        if (deck.species[s].ionisation) ionisers_.emplace_back(queue, mesh, deck, s);
    }
    if (!deck.coulomb_collisions.empty()) coulomb_collider_.emplace(queue, mesh, domain, deck);
}

void Processes::after_sort(std::deque<ParticleSpecies>& species, std::int64_t step) {
    if (coulomb_collider_) coulomb_collider_->apply(species, step);
}

Births Processes::after_push(std::deque<ParticleSpecies>& species, const ParticlePass& pass, Ledger& ledger) {
    Births births(species.size());
    for (GasCollider& collider : gas_colliders_) {
        const int s = collider.species();
        collider.apply(species[s], pass.step, ledger.lost_to_gas(s), events_, births);
    }
    for (FieldIoniser& ioniser : ionisers_) ioniser.apply(species[ioniser.species()], pass, events_, births);
    for (int i = 0; i < std::ssize(deck_.injections); ++i) {
        const Injection& injection = deck_.injections[i];
        std::vector<NewParticle>& made = births[injection.species];
        const std::size_t first = made.size();
        inject_flux(deck_, mesh_, i, pass.step - 1, made);
        ledger.note_injection(injection, std::span(made).subspan(first));
    }
    return births;
}

}  // namespace trine::particles
