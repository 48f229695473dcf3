// The commands that take any kind of file or run. Each finds the kind, and calls it.
#pragma once

#include <functional>

#include "engine/kind/kind.h"

namespace trine::engine {

/// `trine info`.
Json describe_path(const std::filesystem::path& path, const std::vector<std::string>& assignments = {});

/// `trine run`. Every rank calls it.
void run_file(RunRequest request, Ranks& ranks, Console& console);

/// `trine export`.
void export_folder(const std::filesystem::path& folder, const std::filesystem::path& file, bool overwrite,
                   Console& console);

}  // namespace trine::engine
