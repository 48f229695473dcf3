// A batch of robots, stepped from a model, a scene or a control task into a run folder.
#pragma once

#include "engine/camera_recorder.h"
#include "engine/control_loop.h"
#include "engine/input/inputs_file.h"
#include "engine/output/run_folder.h"
#include "engine/recordings.h"
#include "engine/scene/scene_file.h"

namespace trine::engine {

/// Values for a model's arrays, such as "opt.timestep", in place of the file's.
using ModelOverrides = std::map<std::string, double>;

struct RobotSettings {
    std::filesystem::path file;  ///< a model, a scene or a task
    std::filesystem::path controls, inputs;
    std::string keyframe;  ///< by default the scene's, or the pose in which the file draws the model

    std::optional<int> steps;
    std::optional<double> time;  ///< s, in place of steps
    std::optional<int> every;    ///< steps between frames; by default 1, or more to keep a run small
    std::vector<std::string> record;
    std::optional<int> worlds;  ///< by default, as many as the inputs have, or one
    float noise = 0;
    std::optional<std::uint64_t> seed;

    ModelOverrides overrides;
    std::vector<std::string> task_overrides;
    physics::WorldOptions options;  ///< but for the count

    /// Applies "key=value". Throws InputError, listing the keys, for one that it does not know.
    /// For a task, other keys are those of its file.
    void set(std::string_view assignment);
};

/// The worlds that met one kind of trouble, in the order that they met it.
struct Casualties {
    std::vector<int> worlds;
    int first_step = 0;
};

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

    [[nodiscard]] const physics::Model& model() const { return model_; }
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
    void describe(const RobotSettings& settings);
    void snapshot(Frames& frames);

    std::optional<Task> task_;
    Scene scene_;
    physics::Model model_;
    Inputs inputs_;
    Recorded recorded_;
    int steps_, every_ = 1;
    bool must_sense_ = false;
    std::unique_ptr<Queue> queue_;
    physics::Worlds worlds_;
    std::optional<ControlLoop> loop_;
    std::optional<CameraRecorder> recorder_;
    Manifest manifest_;
    std::vector<std::string> notes_;
};

}  // namespace trine::engine
