// Pictures of splat files, from a file's cameras or from an orbit.
#pragma once

#include "engine/pictures/picture_settings.h"
#include "engine/splats/splat_sources.h"

namespace trine::engine {

struct SplatPictureOptions {
    RenderOptions look;              ///< its background, depth and time are set from the other options
    std::optional<TimeRange> times;  ///< from the first picture to the last; by default, all
    LoadOptions load;
    bool guesses_up = false;  ///< for the orbit, from the splats' floor
};

class SplatPictures {
public:
    /// Checks and loads all input, the cheapest first, and writes nothing.
    SplatPictures(PictureSettings settings, const SplatPictureOptions& options);

    [[nodiscard]] std::size_t splats() const { return sources_.count; }
    [[nodiscard]] const std::vector<Camera>& cameras() const { return cameras_.cameras; }
    /// A phrase, such as a camera file's format.
    [[nodiscard]] const std::string& source_of_cameras() const { return cameras_.format; }
    [[nodiscard]] const std::vector<std::string>& notes() const { return cameras_.notes; }
    [[nodiscard]] DeviceChoice device() const;
    /// The fraction of the splats that the budget allowed in the last picture.
    [[nodiscard]] double fraction() const { return rasteriser_.fraction(); }

    /// Tells `progress` how many pictures have been drawn.
    PictureOutcome write(const std::function<void(std::size_t)>& progress);

private:
    void choose_orbit();
    void choose_camera(const std::string& name);

    PictureSettings settings_;
    RenderOptions look_;
    TimeRange times_;
    CameraFile cameras_;
    std::unique_ptr<Queue> queue_;
    splatting::Rasteriser rasteriser_;
    SplatSources sources_;
};

}  // namespace trine::engine
