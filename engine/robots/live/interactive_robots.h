// A RobotSimulation that the viewer can perturb and reconfigure while it runs.
#pragma once

#include "engine/robots/live/sampled_paths.h"
#include "engine/robots/robot_simulation.h"

namespace trine::engine {

/// The settings that can change without a reset.
struct RuntimeSettings {
    physics::WorldOptions options;
    float friction = 1, gravity = 1;  ///< multiples of the model's
    float noise = 0;                  ///< on the controls
};

class InteractiveRobots final : public RobotSimulation {
public:
    InteractiveRobots(std::shared_ptr<const RobotScene> scene, RobotSettings settings, Device& device);

    [[nodiscard]] TimelineInfo info() const override;
    void advance(int count) override;
    [[nodiscard]] std::shared_ptr<const Snapshot> take_snapshot() override;
    [[nodiscard]] std::vector<Queue*> queues() override;

    void start_recording(const std::filesystem::path& folder) override;

    /// The current settings, with all defaults resolved.
    [[nodiscard]] RuntimeSettings runtime_settings() const;
    /// Applies the settings, and keeps the state. It ends a recording, whose manifest would no longer be true.
    void apply(const RuntimeSettings& runtime_settings);
    /// Resets to this keyframe, now and at later resets. An empty name is the model's initial pose.
    void start_from(const std::string& keyframe);

    // Both change every world. Setting a control ends any file of controls.
    void set_control(int actuator, float value);
    void set_joint(int joint, float position);

    /// Attaches a spring to the body, until the next call. A mocap body moves straight to the target.
    void pull(const std::optional<Perturbation>& pull);
    /// Moves the grabbed point to the target, if the body's root has a free joint or is a mocap body.
    void place(const Perturbation& pull);

    /// Changes a term of the task's cost. An empty goal leaves the goal unchanged.
    void set_term(const std::string& name, float weight, float final_weight, const std::vector<float>& goal);

    bool records_contacts = false;  ///< in the next recording

private:
    void restart() override;
    [[nodiscard]] std::unique_ptr<physics::Worlds> make_worlds(const RuntimeSettings& runtime_settings) const;
    [[nodiscard]] std::vector<float> read(Field field, int world) const;
    void write(Field field, int world, int first, std::span<const float> values);
    [[nodiscard]] Eigen::Isometry3f find_pose(BodyId id);
    void follow_controls();
    void apply_pull();
    [[nodiscard]] Json describe() const;

    [[nodiscard]] ChannelSample sample_channels(const RobotSnapshot& snapshot) const;

    std::shared_ptr<const RobotScene> scene_;
    RobotSettings settings_;
    RuntimeSettings runtime_;
    std::string keyframe_;
    State start_;

    WorldGrid grid_;
    physics::ControlSchedule controls_;
    std::deque<std::shared_ptr<const ChannelSample>> history_;

    std::optional<Perturbation> pull_;
    std::optional<Eigen::Vector3f> last_grab_point_;  // the grabbed point at the previous step
    float pull_force_ = 0;

    std::map<std::string, std::vector<std::string>> term_overrides_;  // by the term's name
    std::optional<PathTracer> tracer_;
    std::shared_ptr<const PlannerPaths> planner_paths_;
    int traced_plans_ = 0;
};

}  // namespace trine::engine
