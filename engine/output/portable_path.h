// Paths as a run stores them. They survive a move of the run with its inputs, and name neither the user nor the home
// folder.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace trine::engine {

/// An absolute path to the file, without "." or "..". Links are resolved only if a ".." may depend on one.
std::filesystem::path absolute_path(const std::filesystem::path& file);

/// The path from the run's folder; or from "~", if the file is in the home folder and the run is not. A folder that has
/// the user's name becomes "$USER".
std::string portable_path(const std::filesystem::path& file, const std::filesystem::path& run);
/// The path from "~", if the file is in the home folder.
std::optional<std::string> path_from_home(const std::filesystem::path& file);

/// The absolute path that either of those stands for. An absolute path, as version 1 stored, stays as it is.
std::filesystem::path resolve_path(const std::filesystem::path& stored, const std::filesystem::path& run);

}  // namespace trine::engine
