// A tokamak's mode, orbits or flux surfaces as splats.
#pragma once

#include "engine/tokamak/live/live_tokamak.h"
#include "trine/splats.h"

namespace trine::engine {

struct TorusLook {
    float cut_degrees = 110;  ///< of the wedge that is left out of a mode
    float depth = 0.5f;       ///< of its surface, from the mesh's inner rim to its outer
    float trail = 0.15f;      ///< the share of the time so far for which orbits are drawn
    bool wall = true;

    bool operator==(const TorusLook&) const = default;
};

/// In units of R0, with Z up.
Splats torus_cloud(const TokamakMoment& moment, const TorusLook& look);

}  // namespace trine::engine
