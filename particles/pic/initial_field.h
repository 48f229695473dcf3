// The field of the particles at the start. Maxwell's equations only preserve Gauss's law, so that law must hold then.
//
// A bunch gets the field of its motion. Species whose profiles cancel get none, so that their sampling noise cannot
// heat them. The rest of the charge, with the deck's background, is taken to be at rest.
#pragma once

#include "particles/pic/estimate.h"
#include "particles/pic/poisson.h"

namespace trine::particles {

/// Deposits the charge of the species for which the predicate holds, in the sources.
using DepositCharge = std::function<void(const std::function<bool(int species)>&)>;

/// Adds the bunches' fields, and leaves the charge of all species in the sources. Returns what a Poisson solver must
/// add to that charge to find the rest of the field.
FixedPointGrid add_bunch_fields(Queue& queue, const Mesh& mesh, const Deck& deck, std::span<const SpeciesStart> starts,
                                const DepositCharge& deposit, const Sources& sources, Fields& fields);

}  // namespace trine::particles
