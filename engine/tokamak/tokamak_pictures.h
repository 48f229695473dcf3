// Pictures and video of a tokamak's run.
#pragma once

#include "engine/pictures/figure_sets.h"
#include "engine/tokamak/tokamak_reader.h"

namespace trine::engine {

/// They must not outlive the run. Throws InputError if it has nothing to draw, and writes nothing.
Albums plan_pictures(const TokamakReader& run, const PictureSettings& settings);

}  // namespace trine::engine
