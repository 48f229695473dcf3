// A control task's goals and weights, and what its planner is thinking.
#pragma once

#include "apps/viewer/content.h"

namespace trine::viewer {

class TaskPanel {
public:
    TaskPanel(const engine::RobotScene& scene, engine::Player& player);

    void list(Settings& settings);
    void send_changes();
    void panel(const engine::RobotMoment& moment);
    void overlay(Viewport& viewport, const engine::RobotMoment& moment);
    /// Grown to hold them.
    [[nodiscard]] engine::Ball with_goals(engine::Ball ball, const engine::RobotMoment& moment) const;

private:
    struct Edit {
        float weight, final_weight;
        std::vector<float> goal;

        bool operator==(const Edit&) const = default;
    };

    void draw_samples(const Viewport& viewport, const engine::Forecasts& forecasts) const;
    void drag_goal(Viewport& viewport, const engine::RobotMoment& moment, std::size_t term);

    const engine::RobotScene& scene_;
    const Cost& terms_;
    engine::Player& player_;
    std::vector<Edit> given_, edits_, sent_;      // [term]
    std::vector<std::string> draggable_{"none"};  // one at a time, since most lie on one body
    std::string dragged_ = draggable_.front();
    bool shows_samples_ = true;
};

}  // namespace trine::viewer
