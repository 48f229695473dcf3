// A plasma, stepped into a run folder.
#pragma once

#include "engine/run/run_loop.h"
#include "particles/pic/simulation.h"

namespace trine::engine {

struct PlasmaOutcome {
    RunProgress progress;
    double particle_steps = 0;
    std::int64_t snapshots = 0;  ///< that this process wrote
    std::uintmax_t bytes = 0;    ///< of all that it wrote, but checkpoints
};

/// Returns nothing for a run that was complete already.
std::optional<PlasmaOutcome> record(particles::Simulation& simulation, const RunTarget& target, Supervisor& supervisor);

/// What the other ranks do instead.
void serve(particles::Simulation& simulation);

}  // namespace trine::engine
