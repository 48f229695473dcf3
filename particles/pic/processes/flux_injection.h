// Particles that enter through a wall, made on the host. Their weights follow the flux, and their momenta are those of
// the given distribution that would cross the wall: each has a chance in proportion to its inward velocity.
#pragma once

#include "particles/pic/species.h"

namespace trine::particles {

/// A macroparticle's weight for a flux of 1, in the deck's units.
double weight_per_flux(const Deck& deck, const Mesh& mesh, const Injection& injection);

/// Appends the particles that enter in the step from `step` on. They depend only on the seed, the injection and the
/// step.
void inject_flux(const Deck& deck, const Mesh& mesh, int injection, std::int64_t step, std::vector<NewParticle>& made);

}  // namespace trine::particles
