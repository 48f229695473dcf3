// Noticing that a file has changed, or anything that it names.
#pragma once

#include <filesystem>
#include <map>
#include <vector>

namespace trine::engine {

/// When each was last written, and its size. One that is missing has neither.
using Stamps = std::map<std::filesystem::path, std::pair<std::filesystem::file_time_type, std::uintmax_t>>;

/// Of the files, and of all that their XML or TOML names: included models, meshes, textures, splats and so on.
/// A run stands for its manifest, which changes only if the run is replaced.
Stamps stamp_with_dependencies(const std::vector<std::filesystem::path>& files);

/// Of the same files, as they are now.
Stamps restamp(Stamps stamps);

}  // namespace trine::engine
