// Renders the cameras' images for each frame of a run.
#pragma once

#include "engine/robots/frames.h"
#include "engine/scene/robot_cameras.h"

namespace trine::engine {

class CameraRecorder {
public:
    /// Adds every camera's images of these kinds, which are indices into image_kinds, to the manifest.
    CameraRecorder(const physics::ModelArrays& model, physics::Worlds& worlds, const Scenery& scenery,
                   std::span<const std::size_t> kinds, Manifest& manifest);

    /// Appends the images of the worlds' current state.
    void append(Frames& frames);

private:
    void append(int camera, std::vector<std::uint8_t>& rgb);
    template <class T>
    void append(int camera, std::vector<T>& values);
    [[nodiscard]] std::size_t pixels_of(int camera) const;

    RobotCameras cameras_;
    std::size_t worlds_;
    std::vector<std::array<std::uint8_t, 4>> rgba_;
};

}  // namespace trine::engine
