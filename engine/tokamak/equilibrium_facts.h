// What `trine info` says of a G-EQDSK file: its shape, field and directions.
#pragma once

#include "engine/output/run_files.h"

namespace trine::engine {

/// In SI units.
Json describe_equilibrium(const std::filesystem::path& file);

}  // namespace trine::engine
