// The user's folder for results that can be made again.
#pragma once

#include <filesystem>

namespace trine {

/// $XDG_CACHE_HOME/trine/NAME, or else the same in ~/.cache. Empty if the user has no home.
std::filesystem::path user_cache_folder(const char* name);

/// Leaves the `kept` newest files of a folder.
void remove_oldest_files(const std::filesystem::path& folder, std::size_t kept);

}  // namespace trine
