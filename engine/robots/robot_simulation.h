// A batch of robots, stepped from a model, a scene or a control task into a run folder.
#pragma once

#include "engine/input/inputs_file.h"
#include "engine/robots/camera_recorder.h"
#include "engine/robots/control_loop.h"
#include "engine/robots/recordings.h"
#include "engine/robots/robot_source.h"
#include "engine/robots/run_folder.h"
#include "engine/run/run_loop.h"

namespace trine::engine {

struct RobotOutcome {
    std::size_t frames = 0;
    RunProgress progress;
    FailedWorlds diverged, overflowed;
    int most_contacts = 0;
    std::optional<PlanningRecord> planning;
};

class RobotRun final : Stepper {
public:
    /// Reads and checks every input, and takes the device's memory. It writes nothing.
    /// Each rank takes a share of the worlds.
    RobotRun(const RobotSettings& settings, Device& device, Ranks& ranks);

    [[nodiscard]] const physics::Model& model() const { return source_.model; }
    [[nodiscard]] const physics::WorldOptions& options() const { return worlds_.options(); }
    /// Of all ranks.
    [[nodiscard]] int world_count() const { return world_count_; }
    [[nodiscard]] int length() const { return length_; }  ///< in steps
    /// What the user should know about how the inputs were read.
    [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }

    /// Returns nothing for a run that was complete already.
    std::optional<RobotOutcome> run(const RunTarget& target, Supervisor& supervisor);
    /// On the other ranks.
    void serve() { engine::serve(*this); }

private:
    Queue& queue() override { return *queue_; }
    Ranks& ranks() override { return ranks_; }
    [[nodiscard]] std::int64_t steps() const override { return worlds_.steps_taken(); }
    void step(int count) override { worlds_.step(count); }
    void record() override;
    Pending flush() override { return writer_->flush(); }
    void serialise(Archive& archive) override;
    void take_up(std::int64_t first_step) override;
    void obey(Order order) override;

    void start(const RobotSettings& settings);
    void start_task();
    void choose_interval(const RobotSettings& settings);
    /// The first rank gets every rank's worlds.
    void snapshot(Frames& frames);
    std::vector<kernel::WorldStatus> statuses();
    [[nodiscard]] Range own_worlds() const { return ranks_.share_of(world_count_); }

    Ranks& ranks_;
    RobotSource source_;
    Inputs inputs_;
    int world_count_;
    Recorded recorded_;
    int length_, every_ = 1;
    std::unique_ptr<Queue> queue_;
    physics::Worlds worlds_;
    std::optional<ControlLoop> loop_;
    std::optional<CameraRecorder> recorder_;
    Manifest manifest_;
    Frames passing_;  // one that this rank does not write
    std::vector<std::string> notes_;
    RunWriter* writer_ = nullptr;  // during `run`
};

}  // namespace trine::engine
