// Spectra and other distributions of a species, binned on the host.
#pragma once

#include "particles/deck/deck.h"
#include "trine/plasma.h"

namespace trine::particles {

/// The physical particles, times the histogram's weight, for a unit of each axis. The points are the bins' centres. The
/// order of the particles does not change the result.
PlasmaField bin_particles(const Deck& deck, const Histogram& histogram, const PlasmaParticles& particles);

}  // namespace trine::particles
