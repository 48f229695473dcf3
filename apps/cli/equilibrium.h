// What info says of a G-EQDSK file.
#pragma once

#include "engine/output/run_files.h"

namespace trine::cli {

/// In SI.
engine::Json describe_equilibrium(const std::filesystem::path& file);

}  // namespace trine::cli
