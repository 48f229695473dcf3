// A task, with the texts from which it was read.
#pragma once

#include <functional>

#include "trine/task.h"

namespace trine::physics {

/// Reads the model that a task or a scene names.
using ReadModel = std::function<trine::Model(const std::filesystem::path&)>;

struct TaskFile {
    Task task;
    std::string toml, motion_csv;                   ///< the second is empty if the task has no motion
    std::filesystem::path model_file, motion_file;  ///< likewise
};

TaskFile read_task(const std::filesystem::path& file, const std::vector<std::string>& settings,
                   const ReadModel& read_model);

}  // namespace trine::physics
