// A control task's goals and weights, and its planner's samples.
#pragma once

#include "apps/viewer/content.h"
#include "engine/robots/live/robot_snapshot.h"

namespace trine::viewer {

class TaskPanel {
public:
    TaskPanel(const engine::RobotScene& scene, engine::Player& player);

    void serialise(Settings& settings);
    void send_changes();
    void panel(const engine::RobotSnapshot& snapshot);
    void overlay(Viewport& viewport, const engine::RobotSnapshot& snapshot);
    /// The sphere, enlarged to contain the goals.
    [[nodiscard]] engine::BoundingSphere with_goals(engine::BoundingSphere sphere,
                                                    const engine::RobotSnapshot& snapshot) const;

private:
    struct Edit {
        float weight, final_weight;
        std::vector<float> goal;

        bool operator==(const Edit&) const = default;
    };

    void draw_samples(const Viewport& viewport, const engine::PlannerPaths& planner_paths) const;
    void drag_goal(Viewport& viewport, const engine::RobotSnapshot& snapshot, std::size_t term);

    const engine::RobotScene& scene_;
    const Cost& terms_;
    engine::Player& player_;
    std::vector<Edit> given_, edits_, sent_;      // [term]
    std::vector<std::string> draggable_{"none"};  // only one handle is shown, since most lie on the same body
    std::string dragged_ = draggable_.front();
    bool shows_samples_ = true;
};

}  // namespace trine::viewer
