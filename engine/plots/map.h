// Draws a plot's colour map (heat map).
#pragma once

#include "engine/plots/plot.h"

namespace trine::plots {

/// `frame` spans the plot's axes, which must be linear. Cells that are smaller than pixels are averaged.
void paint_map(const Plot& plot, const Box& frame, Canvas& canvas);

}  // namespace trine::plots
