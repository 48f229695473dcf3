// Robots in the viewer: a model, a scene, a control task, or a run of any of them.
#pragma once

#include <set>

#include "engine/robots/live/interactive_robots.h"
#include "engine/robots/viewer/body_picker.h"
#include "engine/robots/viewer/task_panel.h"

namespace trine::viewer {

class Robots final : public Content {
public:
    explicit Robots(const Opening& opening);

    void list(Settings& settings) override;
    void frame(Navigator& navigator, const engine::Moment* moment, bool first) override;
    void update(Navigator& navigator, const engine::Playback& playback, const Input& keys) override;
    [[nodiscard]] Shot shot(const MomentPtr& moment, const Navigator& navigator) override;
    [[nodiscard]] PlotJob plots(const MomentPtr& moment) override;
    void panels(Navigator& navigator, const engine::Playback& playback) override;
    void overlay(Viewport& viewport, const engine::Moment* shown) override;
    void camera_moved(Navigator& navigator, const Camera& shown) override;
    void report(Json& json, const Viewport& viewport, const engine::Moment* shown) const override;

private:
    static constexpr int most_live_worlds = 4096, most_sweeps = 200, geom_groups = 6;
    static inline const std::vector<std::string> contact_modes{"anchored", "comfree"};

    /// What the player's thread must be told of.
    struct Setup {
        int worlds = 1, first_world = 0;
        int mode = 0, sweeps = 1, max_contacts = 1;
        float stiffness = 0, damping = 0, friction = 1, gravity = 1, noise = 0;

        bool operator==(const Setup&) const = default;
    };

    std::unique_ptr<engine::Live> simulate(const Request& request, Device& device);
    std::unique_ptr<engine::Live> replay(const Request& request, Device& device);
    [[nodiscard]] bool is_live() const { return recorded_worlds_ == 0; }
    [[nodiscard]] int most_worlds() const;
    void send_changes();
    [[nodiscard]] Eigen::Vector3f ground_place(const engine::RobotMoment& moment) const;
    void track(Navigator& navigator, const engine::RobotMoment& moment);
    void draw_contacts(const Viewport& viewport, const engine::RobotMoment& moment) const;

    // In robot_panels.cpp:
    void model_panel(const engine::RobotMoment& moment);
    void controls_panel(const engine::RobotMoment& moment);
    void joints_panel(const engine::RobotMoment& moment, bool playing);
    void contact_panel(const engine::RobotMoment& moment);
    void plots_panel(const engine::RobotMoment& moment);
    void view_panel();

    std::shared_ptr<const engine::RobotScene> scene_;
    std::vector<engine::Channel> channels_;
    std::vector<std::string> cameras_, keyframes_;  // the first of each is none
    int recorded_worlds_ = 0;
    std::set<engine::Channel::Kind> lacks_;  // that a run did not record
    bool has_contacts_ = true, sent_contacts_ = false;

    Setup setup_, sent_;
    int keyframe_ = 0, sent_keyframe_ = 0, camera_ = 0;
    engine::RobotLook look_;
    bool tracks_ = false, shows_points_ = false, shows_forces_ = false;
    float force_scale_ = 1;
    std::vector<std::string> plotted_;

    std::optional<RobotHand> hand_;
    std::optional<TaskPanel> task_;
    std::optional<std::pair<engine::BodyId, Eigen::Vector3f>> tracked_;  // and where it last was
    Eigen::Vector3f followed_;  // where the robot was for the camera that is saved
    int framed_worlds_ = 0;
    bool reframes_ = false;  // when their number changes, unless a saved view did that
};

/// "sensor/height", since a joint and an actuator may have one name.
std::string key_of(const engine::Channel& channel);

}  // namespace trine::viewer
