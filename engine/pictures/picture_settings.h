// The options of `trine render` that all kinds share.
#pragma once

#include "engine/pictures/picture_writer.h"
#include "trine/renderer.h"

namespace trine::engine {

struct PictureSettings {
    std::vector<std::filesystem::path> subjects;
    std::optional<std::filesystem::path> cameras;
    std::string camera;  ///< the name of the one camera to use; may be empty
    CameraFileOptions resolution;
    OrbitOptions orbit;
    std::optional<int> frames;
    std::optional<float> near;
    std::optional<Eigen::Vector3f> background;
    PictureFiles files;
    DeviceChoice device;
};

/// Throws InputError for invalid settings. Sets the orbit's number of frames.
PictureSettings checked(PictureSettings settings);

}  // namespace trine::engine
