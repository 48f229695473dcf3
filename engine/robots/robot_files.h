// The input files of robots, and the files of their runs.
#pragma once

#include "engine/output/run_files.h"

namespace trine::engine {

enum class RobotFile { model, scene, task };

/// A .toml file is a task or a scene, according to its keys, and anything else is taken for a model.
/// Throws InputError if the file cannot be read.
RobotFile robot_file_type(const std::filesystem::path& file);

/// Removes the paths of splat files from a manifest's `inputs`, where version 1 had them.
void drop_splat_paths(Json& inputs);

extern const RunFormat robot_format;
/// Each is numbered by its first frame.
inline constexpr NumberedFiles frames_files{"frames_", 10};

// A run's copies of its inputs.
inline constexpr const char *model_copy = "trine/model.h5", *scene_copy = "trine/scene.toml",
                            *task_copy = "trine/task.toml";
inline constexpr const char *controls_copy = "trine/controls.csv", *inputs_copy = "trine/inputs.h5",
                            *motion_copy = "trine/motion.csv";

}  // namespace trine::engine
