// Robots in the viewer: a model, a scene, a control task, or a run of any of them.
#pragma once

#include <set>

#include "engine/robots/live/interactive_robots.h"
#include "engine/robots/live/robot_renderer.h"
#include "engine/robots/viewer/body_picker.h"
#include "engine/robots/viewer/splats_panel.h"
#include "engine/robots/viewer/task_panel.h"

namespace trine::viewer {

class RobotContent final : public Content {
public:
    explicit RobotContent(const OpenContext& context);

    void serialise(Settings& settings) override;
    void frame(Navigator& navigator, const engine::Snapshot* snapshot, bool first) override;
    void update(Navigator& navigator, const engine::Playback& playback, const Input& keys) override;
    [[nodiscard]] RenderJob render_job(const SnapshotPtr& snapshot, const Navigator& navigator) override;
    [[nodiscard]] PlotJob plots(const SnapshotPtr& snapshot) override;
    void panels(Navigator& navigator, const engine::Playback& playback) override;
    void overlay(Viewport& viewport, const engine::Snapshot* shown) override;
    void camera_moved(Navigator& navigator, const Camera& shown) override;
    [[nodiscard]] const char* option_for_dropped(const std::filesystem::path& path) const override;
    void report(Json& json, const Viewport& viewport, const engine::Snapshot* shown) const override;

private:
    static constexpr int max_live_worlds = 4096, max_sweeps = 200, geom_groups = 6;
    static inline const std::vector<std::string> contact_modes{physics::contact_mode_names.begin(),
                                                               physics::contact_mode_names.end()};

    /// Settings that are sent to the player's thread when they change.
    struct Setup {
        int worlds = 1, first_world = 0;
        int mode = 0, sweeps = 1, max_contacts = 1;
        float stiffness = 0, damping = 0, friction = 1, gravity = 1, noise = 0;

        bool operator==(const Setup&) const = default;
    };

    std::unique_ptr<engine::Timeline> simulate(const Request& request, Device& device);
    std::unique_ptr<engine::Timeline> replay(const Request& request, Device& device);
    [[nodiscard]] bool is_live() const { return recorded_worlds_ == 0; }
    [[nodiscard]] int max_worlds() const;
    void send_changes();
    [[nodiscard]] Eigen::Vector3f ground_place(const engine::RobotSnapshot& snapshot) const;
    void track(Navigator& navigator, const engine::RobotSnapshot& snapshot);
    void draw_contacts(const Viewport& viewport, const engine::RobotSnapshot& snapshot) const;

    // In robot_panels.cpp:
    void model_panel(const engine::RobotSnapshot& snapshot);
    void controls_panel(const engine::RobotSnapshot& snapshot);
    void joints_panel(const engine::RobotSnapshot& snapshot, bool playing);
    void contact_panel(const engine::RobotSnapshot& snapshot);
    void plots_panel(const engine::RobotSnapshot& snapshot);
    void view_panel();

    std::shared_ptr<const engine::RobotScene> scene_;
    std::vector<engine::Channel> channels_;
    std::vector<std::string> cameras_, keyframes_;  // the first entry of each means none
    int recorded_worlds_ = 0;
    std::set<engine::Channel::Kind> unrecorded_;  // the channels that a run did not record
    bool has_contacts_ = true, sent_contacts_ = false;

    Setup setup_, sent_;
    int keyframe_ = 0, sent_keyframe_ = 0, camera_ = 0;
    engine::RobotStyle style_;
    bool tracks_ = false, shows_points_ = false, shows_forces_ = false;
    float force_scale_ = 1;
    std::vector<std::string> plotted_;

    std::optional<BodyPicker> picker_;
    std::optional<TaskPanel> task_;
    std::optional<SplatsPanel> splats_;
    std::optional<std::pair<engine::BodyId, Eigen::Vector3f>> tracked_;  // the tracked body, and its last position
    Eigen::Vector3f followed_;  // the robot's ground position that the camera corresponds to; saved with the view
    int framed_worlds_ = 0;
    bool reframes_ = false;  // whether a change in the number of worlds reframes the camera; a saved view does not
};

/// A key such as "sensor/height", since a joint and an actuator may have the same name.
std::string key_of(const engine::Channel& channel);

}  // namespace trine::viewer
