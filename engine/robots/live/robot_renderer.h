// Draws robots for the viewer, with the ray caster of their own cameras.
#pragma once

#include "engine/playback/scene_renderer.h"
#include "engine/robots/live/robot_snapshot.h"
#include "engine/scene/robot_cameras.h"

namespace trine::engine {

struct RobotStyle {
    std::vector<int> groups;
    bool shadows = true, reflections = true, normals = false, splats = true;

    bool operator==(const RobotStyle&) const = default;
};

class RobotRenderer final : public SceneRenderer {
public:
    RobotRenderer(std::shared_ptr<const RobotScene> scene, Device& device)
        : SceneRenderer(device), scene_(std::move(scene)) {}

    /// Draws through `camera`; or, if `named` is not empty, through that camera of the scene or the model at the same
    /// size.
    RenderedImage draw(const RobotSnapshot& snapshot, const RobotStyle& style, const Camera& camera,
                       const std::string& named, bool smooth);

    std::vector<Placement> placements;  ///< of the sets of splats, if not the scene's own

private:
    std::pair<float, int> read_pixel(std::size_t index) override;
    void build(const RobotSnapshot& snapshot, const RobotStyle& style, const Camera& camera);

    std::shared_ptr<const RobotScene> scene_;
    std::unique_ptr<RobotCameras> cameras_;
    // What `cameras_` was built for:
    RobotStyle style_;
    int worlds_ = 0;
    std::shared_ptr<const std::vector<float>> geom_sizes_;
};

/// The names of the scene's cameras, and then of the model's other perspective cameras.
std::vector<std::string> cameras_of(const RobotScene& scene);

}  // namespace trine::engine
