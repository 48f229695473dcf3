// Exports a whole robot run as one file.
#pragma once

#include "engine/robots/run_folder.h"

namespace trine::engine {

/// Writes HDF5 or CSV, as the extension says. An existing file is replaced only once the new one is complete.
void export_run(const RunReader& run, const std::filesystem::path& file, Console& console);

}  // namespace trine::engine
