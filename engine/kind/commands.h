// The commands that take any kind of file or run. Each finds the kind, and calls it.
#pragma once

#include "engine/kind/kind.h"

namespace trine::engine {

/// `trine info`.
Json describe_path(const std::filesystem::path& path, const std::vector<std::string>& assignments = {});

/// `trine run`. Every rank calls it.
void run_file(const RunRequest& request, Ranks& ranks, Console& console);

/// `trine export`.
void export_folder(const std::filesystem::path& folder, const std::filesystem::path& file, Console& console);

}  // namespace trine::engine
