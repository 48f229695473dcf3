// A G-EQDSK file's shape, field and directions, for people and scripts.
#pragma once

#include "engine/output/run_files.h"

namespace trine::engine {

/// In SI.
Json describe_equilibrium(const std::filesystem::path& file);

}  // namespace trine::engine
