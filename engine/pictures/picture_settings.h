// What `trine render` is asked for, whatever it draws.
#pragma once

#include "engine/pictures/picture_writer.h"
#include "trine/renderer.h"

namespace trine::engine {

struct PictureSettings {
    std::vector<std::filesystem::path> subjects;
    std::optional<std::filesystem::path> cameras;
    CameraFileOptions resolution;
    OrbitOptions orbit;
    std::optional<int> frames;
    std::optional<float> near;
    std::optional<Eigen::Vector3f> background;
    PictureFiles files;
    DeviceChoice device;
};

/// Throws InputError for what is plainly impossible. Fills in the orbit's frames.
PictureSettings checked(PictureSettings settings);

struct PictureOutcome {
    double seconds = 0;
    std::uintmax_t bytes = 0;
    std::size_t blank = 0;  ///< pictures of splats that show none
};

}  // namespace trine::engine
