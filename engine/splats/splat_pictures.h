// Pictures of splat files, from a file's cameras or from an orbit.
#pragma once

#include "engine/pictures/picture_settings.h"
#include "engine/splats/splat_sources.h"

namespace trine::engine {

struct SplatPictureOptions {
    RenderOptions look;              ///< whose background, depth and time follow from the rest
    std::optional<TimeRange> times;  ///< from the first picture to the last; by default, all
    std::string camera;              ///< of the file's cameras, the one that takes all pictures
};

class SplatPictures {
public:
    /// Checks and loads all input, the cheapest first, and writes nothing.
    SplatPictures(PictureSettings settings, const SplatPictureOptions& options);

    [[nodiscard]] std::size_t splats() const { return sources_.count; }
    [[nodiscard]] const std::vector<Camera>& cameras() const { return cameras_.cameras; }
    /// In words, such as a file's format.
    [[nodiscard]] const std::string& source_of_cameras() const { return cameras_.format; }
    [[nodiscard]] const std::vector<std::string>& notes() const { return cameras_.notes; }
    [[nodiscard]] DeviceChoice device() const;
    /// That the budget allowed in the last picture.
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
