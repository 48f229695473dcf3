// What a file or a folder is, for the programs that take any of them.
#pragma once

#include <filesystem>

namespace trine::engine {

enum class FileKind {
    unknown,
    model,
    scene,
    task,
    plasma_deck,
    tokamak_deck,
    equilibrium,
    splats,  ///< still or moving
    robot_run,
    plasma_run,
    tokamak_run,
    hdf5,  ///< a part of a run, an export, or inputs
};

/// By its ending and its first bytes, and a .toml by its tables. The rest is left to its reader.
/// Throws InputError if it cannot be opened, is a device or a pipe, or is a .toml that cannot be parsed.
FileKind kind_of(const std::filesystem::path& path);
/// A run, splats or unknown.
FileKind kind_of_folder(const std::filesystem::path& folder);

/// A model, a scene or a task.
inline bool describes_robots(FileKind kind) {
    return kind == FileKind::model || kind == FileKind::scene || kind == FileKind::task;
}

}  // namespace trine::engine
