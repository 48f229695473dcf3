// Telling splat files from others.
#pragma once

#include <filesystem>

namespace trine::splatting {

/// Whether `load_splats` is the one to read this file or folder, or to say what is wrong with it.
bool is_splat_file(const std::filesystem::path& path);

}  // namespace trine::splatting
