// A scene, with the files from which it was read.
#pragma once

#include <map>

#include "physics/task/task_file.h"
#include "trine/scene.h"

namespace trine::engine {

struct SceneFile {
    Scene scene;
    std::string toml;
    std::map<std::string, std::filesystem::path> splat_files;  ///< by the names of their sets
};

SceneFile read_scene(const std::filesystem::path& file, const std::vector<std::string>& overrides,
                     const physics::ReadModel& read_model, const DeviceChoice& device = {});

}  // namespace trine::engine
