// A batch of worlds, set up from a model, a scene or a control task.
#pragma once

#include "engine/output/disk_forecast.h"
#include "engine/robots/camera_recorder.h"
#include "engine/robots/control_loop.h"
#include "engine/robots/inputs_file.h"
#include "engine/robots/recordings.h"
#include "engine/robots/robot_source.h"
#include "engine/run/simulation.h"

namespace trine::engine {

class RobotSimulation : public Simulation {
public:
    enum WorkerCommand { capture_frame_command, gather_statuses_command };

    /// Reads and checks every input, and allocates the device's memory. The worlds are divided among the ranks.
    RobotSimulation(const RobotSettings& settings, Device& device, Ranks& ranks);

    [[nodiscard]] Queue& queue() override { return *queue_; }
    [[nodiscard]] Ranks& ranks() override { return ranks_; }
    [[nodiscard]] Schedule schedule() const override { return {last_step_, loop_ ? 1 : frame_interval_}; }
    [[nodiscard]] std::int64_t step() const override { return worlds_->steps_taken(); }
    void advance(int count) override { worlds_->step(count); }
    void serialise(Archive& archive) override;
    void handle_command(int command) override;

    [[nodiscard]] const RunFormat& format() const override { return robot_format; }
    [[nodiscard]] Json manifest() override { return manifest_.to_json(); }
    [[nodiscard]] KeptInputs take_kept_inputs() override { return std::exchange(kept_, {}); }
    [[nodiscard]] std::unique_ptr<Recorder> make_recorder(OutputFolder& output) override;

    [[nodiscard]] const physics::Model& model() const { return source_->model; }
    [[nodiscard]] const physics::WorldOptions& options() const { return worlds_->options(); }
    /// On all ranks together.
    [[nodiscard]] int world_count() const { return int(manifest_.worlds); }
    /// What the user should know about how the inputs were read.
    [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }
    [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }
    [[nodiscard]] DiskForecast disk_forecast() const;

protected:
    /// For the viewer, which creates the worlds and chooses what to record.
    RobotSimulation(std::shared_ptr<const RobotSource> source, Device& device);

    std::shared_ptr<const RobotSource> source_;
    std::unique_ptr<Queue> queue_;
    std::unique_ptr<physics::Worlds> worlds_;
    std::optional<ControlLoop> loop_;  // only for a task

    Recorded recorded_;
    Manifest manifest_;
    KeptInputs kept_;
    std::vector<std::string> warnings_;
    int frame_interval_ = 1;  // steps

private:
    friend class RobotRecorder;

    void start(const RobotSettings& settings, Inputs inputs);
    void start_task(const RobotSettings& settings);
    void choose_frame_interval(const RobotSettings& settings, int steps);
    [[nodiscard]] trine::Range own_worlds() const { return ranks_.block_of(manifest_.worlds); }

    // These two are collective calls, after which the first rank has the data of every rank's worlds.
    void capture_frame(Frames& frames);
    std::vector<kernel::WorldStatus> gather_statuses();

    Ranks& ranks_;
    std::optional<std::int64_t> last_step_;
    std::optional<CameraRecorder> cameras_;
    Frames unwritten_frame_;
    std::vector<std::string> notes_;
};

}  // namespace trine::engine
