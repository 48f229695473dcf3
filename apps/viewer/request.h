// What the viewer is asked to open.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "engine/kind/options.h"
#include "trine/device.h"

namespace trine::viewer {

struct Request {
    std::vector<std::filesystem::path> files;  ///< the first decides the kind; some kinds take more
    engine::Arguments arguments;               ///< the options that the kinds declare
    std::vector<std::string> assignments;      ///< as for --set
    DeviceChoice device;
    bool paused = false;
};

}  // namespace trine::viewer
