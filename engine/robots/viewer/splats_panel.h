// Places a scene's splats by hand, and saves the scene.
#pragma once

#include "apps/viewer/content.h"
#include "engine/robots/live/robot_snapshot.h"

namespace trine::viewer {

class SplatsPanel {
public:
    /// `file` is the scene's own. The scene must outlive the panel.
    SplatsPanel(const engine::RobotScene& scene, std::filesystem::path file);

    /// Of each set, with the edits.
    [[nodiscard]] std::vector<Placement> placements() const;
    /// Whether clicks in the picture are for measuring.
    [[nodiscard]] bool takes_clicks() const { return Tool(tool_) == Tool::measure; }

    void serialise(Settings& settings);
    void panel(bool& shows_collider);
    void overlay(Viewport& viewport, const engine::RobotSnapshot& snapshot);

private:
    enum class Tool { none, move, turn, scale, measure, crop };

    /// An unsaved change, in the body's frame: it scales, turns, and then moves.
    struct Edit {
        Eigen::Vector3f offset = Eigen::Vector3f::Zero(), degrees = Eigen::Vector3f::Zero();
        float factor = 1;
        std::optional<Eigen::AlignedBox3f> crop;

        [[nodiscard]] Placement placement() const;
    };

    void move_handles(Viewport& viewport, const Eigen::Isometry3f& body);
    void turn_handles(Viewport& viewport, const Eigen::Isometry3f& body);
    void scale_handle(Viewport& viewport, const Eigen::Isometry3f& body);
    void measure(Viewport& viewport, const Eigen::Isometry3f& body);
    void measure_panel();
    void crop_panel();
    void save();

    const engine::RobotScene& scene_;
    std::filesystem::path file_;
    std::vector<std::string> names_;
    std::vector<Edit> edits_;
    int set_ = 0, tool_ = 0;
    std::vector<Eigen::Vector3f> ends_;  // of the measured segment, in the body's frame
    Probe probe_;
    std::string error_;
};

}  // namespace trine::viewer
