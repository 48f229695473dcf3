// A plasma, stepped into a run folder.
#pragma once

#include "particles/simulation.h"

namespace trine::engine {

struct PlasmaOutcome {
    std::int64_t steps = 0, snapshots = 0;
    double particle_steps = 0;
    double seconds = 0, stepping_seconds = 0;  ///< with and without the recording
    std::uintmax_t bytes = 0;
};

/// Tells `go_on` how many steps are done, several times a second. If that returns false, the history is saved, and the
/// run is left unfinished.
PlasmaOutcome record(particles::Simulation& simulation, const std::filesystem::path& folder, bool overwrite,
                     const std::function<bool(std::int64_t)>& go_on);

}  // namespace trine::engine
