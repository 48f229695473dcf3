// A tokamak's mode, orbits or flux surfaces as splats.
#pragma once

#include "engine/tokamak/live/live_tokamak.h"
#include "trine/splats.h"

namespace trine::engine {

struct TorusStyle {
    float cut_degrees = 110;  ///< the toroidal angle of the wedge that is cut out of a mode
    float depth = 0.5f;       ///< the drawn flux surface, from 0 at the mesh's inner boundary to 1 at its outer
    float trail = 0.15f;      ///< the fraction of the elapsed time that each orbit's trail covers
    bool wall = true;

    bool operator==(const TorusStyle&) const = default;
};

/// In units of R0, with Z up.
Splats torus_cloud(const TokamakSnapshot& snapshot, const TorusStyle& style);

}  // namespace trine::engine
