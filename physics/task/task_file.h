// A task, with the texts from which it was read.
#pragma once

#include <functional>

#include "trine/task.h"

namespace trine {
class TableReader;
}

namespace trine::physics {

/// Reads the model that a task or a scene names.
using ReadModel = std::function<trine::Model(const std::filesystem::path&, const UrdfOptions&)>;
/// The ReadModel for files that MuJoCo compiles.
trine::Model compile_model(const std::filesystem::path& file, const UrdfOptions& urdf);
/// The model of a task or a scene, with the options of its table [urdf].
trine::Model model_of(TableReader& root, const std::filesystem::path& model_file, const ReadModel& read_model);

struct TaskFile {
    Task task;
    std::string toml, motion_csv;                   ///< the second is empty if the task has no motion
    std::filesystem::path model_file, motion_file;  ///< likewise
};

TaskFile read_task(const std::filesystem::path& file, const std::vector<std::string>& settings,
                   const ReadModel& read_model);

}  // namespace trine::physics
