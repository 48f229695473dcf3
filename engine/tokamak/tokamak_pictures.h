// Pictures and video of a tokamak's run.
#pragma once

#include "engine/pictures/figure_sets.h"
#include "engine/tokamak/tokamak_reader.h"

namespace trine::engine {

/// The figures must not outlive the reader. Throws InputError if the run has nothing to draw. It writes nothing.
FigureSets plan_pictures(const TokamakReader& run, const PictureSettings& settings);

}  // namespace trine::engine
