// What the viewer is asked to open.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "trine/device.h"

namespace trine::viewer {

struct Request {
    std::vector<std::filesystem::path> files;  ///< several splat files; a run and a scene to draw it in; or just one
    std::filesystem::path cameras, controls;
    std::string keyframe;
    std::optional<int> worlds;
    std::vector<std::string> assignments;  ///< as for --set
    DeviceChoice device;
    bool paused = false;
};

}  // namespace trine::viewer
