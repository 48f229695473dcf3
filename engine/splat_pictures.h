// Pictures of splat files, from a file's cameras or from an orbit.
#pragma once

#include "engine/picture_settings.h"

namespace trine::engine {

class SplatPictures {
public:
    /// Checks and loads all input, the cheapest first, and writes nothing.
    /// The look's background and depth follow from the settings.
    SplatPictures(PictureSettings settings, const RenderOptions& look);

    [[nodiscard]] std::size_t splats() const { return splats_; }
    [[nodiscard]] const std::vector<Camera>& cameras() const { return cameras_.cameras; }
    /// In words, such as a file's format.
    [[nodiscard]] const std::string& source_of_cameras() const { return cameras_.format; }
    [[nodiscard]] const std::vector<std::string>& notes() const { return cameras_.notes; }
    [[nodiscard]] DeviceChoice device() const { return renderer_.device(); }

    /// Tells `progress` how many pictures have been drawn.
    PictureOutcome write(const std::function<void(std::size_t)>& progress);

private:
    void load_scenes();

    PictureSettings settings_;
    RenderOptions look_;
    CameraFile cameras_;
    Renderer renderer_;
    std::size_t splats_ = 0;
};

}  // namespace trine::engine
