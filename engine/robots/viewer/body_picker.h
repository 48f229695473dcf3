// Selecting a body with the mouse, and pulling it.
#pragma once

#include "apps/viewer/content.h"
#include "engine/robots/live/robot_snapshot.h"

namespace trine::viewer {

class BodyPicker {
public:
    /// Without a player, as in a replay, it only selects.
    BodyPicker(const engine::RobotScene& scene, engine::Player* player) : scene_(scene), player_(player) {}

    [[nodiscard]] std::optional<engine::BodyId> selected() const {
        return held_ ? std::optional(held_->body_id) : std::nullopt;
    }
    [[nodiscard]] bool is_pulling() const { return pulls_; }
    void deselect() { held_.reset(); }

    void overlay(Viewport& viewport, const engine::RobotSnapshot& snapshot);
    void panel(const engine::RobotSnapshot& snapshot);

    bool playing = false;  ///< while paused, a free body is moved instead of pulled

private:
    void pick(Viewport& viewport, const engine::RobotSnapshot& snapshot);
    void pull_to(const std::optional<Eigen::Vector3f>& target);

    const engine::RobotScene& scene_;
    engine::Player* player_;
    Probe probe_;
    std::optional<engine::Perturbation> held_;
    float strength_ = 1;
    bool pulls_ = false;
};

}  // namespace trine::viewer
