// Robots that are simulated while someone watches and meddles.
#pragma once

#include "engine/robots/control_loop.h"
#include "engine/robots/live/sampled_paths.h"
#include "engine/robots/run_folder.h"

namespace trine::engine {

/// What can change in the middle of a simulation.
struct Tuning {
    physics::WorldOptions options;
    float friction = 1, gravity = 1;  ///< multiples of the model's
    float noise = 0;                  ///< on the controls
};

class LiveRobots final : public Live {
public:
    LiveRobots(std::shared_ptr<const RobotScene> scene, RobotSettings settings, Device& device);

    [[nodiscard]] Tempo tempo() const override;
    [[nodiscard]] std::int64_t step() const override { return worlds_->steps_taken(); }
    void go_to(std::int64_t step) override;
    void reset() override;
    [[nodiscard]] std::shared_ptr<const Moment> look() override;
    [[nodiscard]] std::vector<Queue*> queues() override;

    void start_recording(const std::filesystem::path& folder) override;
    void stop_recording() override;
    [[nodiscard]] bool is_recording() const override { return writer_.has_value(); }

    /// With every choice made.
    [[nodiscard]] Tuning tuning() const;
    /// The state goes on. It ends a recording, whose settings it would outdate.
    void tune(const Tuning& tuning);
    /// Resets to it from now on. The empty name is the pose in which the file draws the model.
    void start_from(const std::string& keyframe);

    // These two change every world. A control that is set ends any file of controls.
    void set_control(int actuator, float value);
    void set_joint(int joint, float position);

    /// Ties a spring to the body, until the next call. A mocap body goes straight to the target.
    void pull(const std::optional<Pull>& pull);
    /// Puts the gripped point at the target, if the body's tree is free or is moved by mocap.
    void place(const Pull& pull);

    /// Of a task. An empty goal stays as it is.
    void set_term(const std::string& name, float weight, float final_weight, const std::vector<float>& goal);

    bool records_contacts = false;  ///< in the next recording

private:
    [[nodiscard]] std::unique_ptr<physics::Worlds> make_worlds(const Tuning& tuning) const;
    [[nodiscard]] std::vector<float> read(Field field, int world) const;
    void write(Field field, int world, int first, std::span<const float> values);
    [[nodiscard]] Eigen::Isometry3f find_pose(BodyId id);
    void follow_controls();
    void apply_pull();
    [[nodiscard]] Json describe() const;
    void record_frame();
    [[nodiscard]] Reading take_reading(const RobotMoment& moment) const;

    std::shared_ptr<const RobotScene> scene_;
    RobotSettings settings_;
    Tuning tuning_;
    std::string keyframe_;
    State start_;
    std::unique_ptr<Queue> queue_;
    std::unique_ptr<physics::Worlds> worlds_;
    WorldGrid grid_;
    physics::ControlSchedule controls_;
    std::deque<std::shared_ptr<const Reading>> history_;

    std::optional<Pull> pull_;
    std::optional<Eigen::Vector3f> gripped_;  // where the grip was a step ago
    float pull_force_ = 0;

    std::optional<ControlLoop> loop_;
    std::map<std::string, std::vector<std::string>> term_overrides_;  // by the term's name
    std::optional<PathTracer> tracer_;
    std::shared_ptr<const Forecasts> forecasts_;
    int traced_plans_ = 0;

    std::vector<Field> recorded_;
    std::optional<RunWriter> writer_;
};

}  // namespace trine::engine
