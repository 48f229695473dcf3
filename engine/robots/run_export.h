// Exports a whole robot run as one file.
#pragma once

#include "engine/robots/run_folder.h"

namespace trine::engine {

/// Writes HDF5 or CSV, as the extension says, and tells `progress` how many frames are done.
/// An existing file is replaced only once the new one is complete.
void export_run(const RunReader& run, const std::filesystem::path& file,
                const std::function<void(std::size_t)>& progress);

}  // namespace trine::engine
