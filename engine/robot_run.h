// A batch of robots, stepped from a model, a scene or a control task into a run folder.
#pragma once

#include "engine/camera_recorder.h"
#include "engine/control_loop.h"
#include "engine/input/inputs_file.h"
#include "engine/output/run_folder.h"
#include "engine/recordings.h"
#include "engine/robot_source.h"

namespace trine::engine {

struct RobotOutcome {
    std::size_t frames = 0;
    double seconds = 0;  ///< of stepping and recording
    Casualties diverged, overflowed;
    int most_contacts = 0;
    std::optional<PlanningRecord> planning;
};

class RobotRun {
public:
    /// Reads and checks every input, and takes the device's memory. It writes nothing.
    RobotRun(const RobotSettings& settings, Device& device);

    [[nodiscard]] const physics::Model& model() const { return source_.model; }
    [[nodiscard]] const physics::WorldOptions& options() const { return worlds_.options(); }
    [[nodiscard]] int steps() const { return steps_; }
    /// What the user should know about how the inputs were read.
    [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }

    /// Tells `progress` how many steps are done, several times a second.
    RobotOutcome record(const std::filesystem::path& folder, bool overwrite, const std::function<void(int)>& progress);

private:
    void start(const RobotSettings& settings);
    void start_task();
    void choose_interval(const RobotSettings& settings);
    void snapshot(Frames& frames);

    RobotSource source_;
    Inputs inputs_;
    Recorded recorded_;
    int steps_, every_ = 1;
    std::unique_ptr<Queue> queue_;
    physics::Worlds worlds_;
    std::optional<ControlLoop> loop_;
    std::optional<CameraRecorder> recorder_;
    Manifest manifest_;
    std::vector<std::string> notes_;
};

}  // namespace trine::engine
