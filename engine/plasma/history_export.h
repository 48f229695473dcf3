// A plasma's whole history as one file.
#pragma once

#include "engine/plasma/plasma_reader.h"

namespace trine::engine {

/// Writes HDF5 or CSV, as the extension says. A file that is there already is replaced only once the new one is whole.
void export_history(const PlasmaReader& run, const std::filesystem::path& file);

}  // namespace trine::engine
