// Where and how a run is written.
#pragma once

#include "engine/output/compression.h"
#include "trine/device.h"

namespace trine::engine {

/// What to do if the folder already holds a run.
enum class ExistingRun { refuse, overwrite, resume };

struct RunTarget {
    std::filesystem::path folder;
    ExistingRun existing = ExistingRun::refuse;
    std::int64_t checkpoint_every = 0;  ///< steps; 0 saves a checkpoint only on request
    Compression compression;
    std::optional<Backend> named_backend;  ///< if the user chose one, which --resume then chooses again
};

}  // namespace trine::engine
