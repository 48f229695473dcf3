// For a caller that wants to know, before long work, whether its result can be saved.
#pragma once

#include "trine/splat_files.h"

namespace trine::splatting {

/// Throws the InputError that `save_splats` would for this name: no such format, no such folder, or a file in the way.
void check_save_target(const std::filesystem::path& path, const SaveOptions& options);

}  // namespace trine::splatting
