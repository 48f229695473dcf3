// The figures of a tokamak's run. Their titles are as engine/plots/lettering.h describes.
#pragma once

#include "engine/plots/plot.h"
#include "engine/tokamak/records.h"

namespace trine::engine {

/// Three plots: the potential, with `samples` points along the mesh's longer side; its poloidal harmonics; and the
/// history of the field energy, or for n = 0 of the zonal flow.
plots::Figure mode_figure(const std::string& title, const MeshRecord& mesh, const ModeRecord& mode,
                          const PotentialRecord& potential, int samples);

/// The growth rate and frequency against n, without n = 0.
plots::Figure spectrum_figure(const std::string& title, std::span<const ModeRecord> modes);

/// The paths in the poloidal plane, and their Poincare section.
plots::Figure orbits_figure(const std::string& title, const OrbitsRecord& record);

}  // namespace trine::engine
