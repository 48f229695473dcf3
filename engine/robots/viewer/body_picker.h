// Selecting a body with the mouse, and pulling it.
#pragma once

#include "apps/viewer/content.h"

namespace trine::viewer {

class RobotHand {
public:
    /// Without a player, it only selects.
    RobotHand(const engine::RobotScene& scene, engine::Player* player) : scene_(scene), player_(player) {}

    [[nodiscard]] std::optional<engine::BodyId> selected() const {
        return held_ ? std::optional(held_->held) : std::nullopt;
    }
    [[nodiscard]] bool is_pulling() const { return pulls_; }
    void deselect() { held_.reset(); }

    void overlay(Viewport& viewport, const engine::RobotMoment& moment);
    void panel(const engine::RobotMoment& moment);

    bool playing = false;  ///< or else a free body is moved, and not pulled

private:
    void pick(Viewport& viewport, const engine::RobotMoment& moment);
    void pull_to(const std::optional<Eigen::Vector3f>& target);

    const engine::RobotScene& scene_;
    engine::Player* player_;
    Probe probe_;
    std::optional<engine::Pull> held_;
    float strength_ = 1;
    bool pulls_ = false;
};

}  // namespace trine::viewer
