// A plasma's whole history as one file.
#pragma once

#include "engine/plasma/plasma_reader.h"

namespace trine::engine {

/// Writes HDF5 or CSV, according to the extension. An existing file is replaced atomically.
void export_history(const PlasmaReader& run, const std::filesystem::path& file);

}  // namespace trine::engine
