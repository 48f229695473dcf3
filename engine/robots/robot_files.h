// The input files of robots, and the files of their runs.
#pragma once

#include "engine/output/run_files.h"

namespace trine::engine {

enum class RobotFile { model, scene, task };

/// A .toml file is a task or a scene, according to its keys, and anything else is taken for a model.
/// Throws InputError if the file cannot be read.
RobotFile robot_file_type(const std::filesystem::path& file);

extern const RunFormat robot_format;
/// Each is numbered by its first frame.
inline constexpr NumberedFiles frames_files{"frames_", 10};

}  // namespace trine::engine
