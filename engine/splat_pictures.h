// Pictures of splat files, from a file's cameras or from an orbit.
#pragma once

#include "engine/pictures/picture_writer.h"
#include "trine/renderer.h"

namespace trine::engine {

struct SplatPictureSettings {
    std::vector<std::filesystem::path> scenes;
    std::optional<std::filesystem::path> cameras;  ///< without it, an orbit
    CameraFileOptions resolution;
    OrbitOptions orbit;
    std::optional<float> near;
    RenderOptions look;  ///< but for depth, which follows from the files
    PictureFiles files;
    DeviceChoice device;
};

class SplatPictures {
public:
    /// Checks and loads all input, the cheapest first, and writes nothing.
    explicit SplatPictures(SplatPictureSettings settings);

    [[nodiscard]] std::size_t splats() const { return splats_; }
    [[nodiscard]] const std::vector<Camera>& cameras() const { return cameras_.cameras; }
    /// In words, such as a file's format.
    [[nodiscard]] const std::string& source_of_cameras() const { return cameras_.format; }
    [[nodiscard]] const std::vector<std::string>& notes() const { return cameras_.notes; }
    [[nodiscard]] DeviceChoice device() const { return renderer_.device(); }

    struct Outcome {
        double seconds = 0;
        std::uintmax_t bytes = 0;
        std::size_t blank = 0;  ///< pictures that show no splat
    };

    /// Tells `progress` how many pictures have been drawn.
    Outcome write(const std::function<void(std::size_t)>& progress);

private:
    void load_scenes();

    SplatPictureSettings settings_;
    CameraFile cameras_;
    Renderer renderer_;
    std::size_t splats_ = 0;
};

}  // namespace trine::engine
