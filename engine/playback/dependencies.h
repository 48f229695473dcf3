// Detects changes to a file, or to any file that it refers to.
#pragma once

#include <filesystem>
#include <map>
#include <vector>

namespace trine::engine {

/// Each file's modification time and size. Both are error values for a missing file.
using FileTimes = std::map<std::filesystem::path, std::pair<std::filesystem::file_time_type, std::uintmax_t>>;

/// For the files, and all those that their XML or TOML refers to: included models, meshes, textures and splats. For a
/// run, only its manifest, which changes if the run is replaced.
FileTimes file_times_with_dependencies(const std::vector<std::filesystem::path>& files);

/// The current times and sizes of the same files.
FileTimes refresh_file_times(FileTimes file_times);

}  // namespace trine::engine
