// A tokamak's modes or orbits, stepped into a run folder.
#pragma once

#include "engine/run/run_loop.h"
#include "engine/tokamak/tokamak_writer.h"
#include "particles/tokamak/orbits.h"

namespace trine::engine {

/// Takes the deck's steps, or as many as the supervisor wishes, and adds the mode to the writer's as it is then.
RunProgress record_mode(tokamak::Simulation& simulation, int n, TokamakWriter& writer, Supervisor& supervisor);
/// What the other ranks do instead.
void serve(tokamak::Simulation& simulation);

/// Likewise, but the caller saves the orbits.
RunProgress follow(tokamak::OrbitFollower& follower, TokamakWriter& writer, Supervisor& supervisor);

}  // namespace trine::engine
