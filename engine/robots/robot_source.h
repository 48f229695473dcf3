// A model, a scene or a control task, read with the settings that change it.
#pragma once

#include "engine/robots/robot_files.h"
#include "engine/scene/scene_file.h"
#include "physics/import/model_arrays.h"
#include "physics/worlds.h"
#include "trine/task.h"

namespace trine::engine {

/// Values for a model's arrays, such as "opt.timestep", in place of the file's.
using ModelOverrides = std::map<std::string, double>;

struct RobotSettings {
    std::filesystem::path file;  ///< a model, a scene or a task
    std::filesystem::path controls, inputs;
    std::string keyframe;  ///< by default the scene's, or else the model's initial pose

    std::optional<int> steps;
    std::optional<double> time;  ///< s, in place of steps
    std::optional<int> every;    ///< steps between frames; by default 1, or more to keep a run small
    std::vector<std::string> record;
    std::optional<int> worlds;  ///< by default, as many as the inputs have, or one
    float noise = 0;
    std::optional<std::uint64_t> seed;

    ModelOverrides overrides;
    std::vector<std::string> task_overrides;
    physics::WorldOptions options;  ///< `count` is ignored

    /// Applies "key=value". Throws InputError, listing the keys, for one that it does not know.
    /// For a task, other keys are those of its file.
    void set(std::string_view assignment);
};

struct RobotSource {
    /// A task's planner uses that device.
    RobotSource(const RobotSettings& settings, const DeviceInfo& device);

    [[nodiscard]] const physics::ModelArrays& arrays() const;
    /// The keyframe that the scene or the settings name, or else the model's initial pose.
    [[nodiscard]] const physics::Keyframe& keyframe() const;
    /// The `settings` of a run's manifest. A recording in the viewer has no number of steps.
    [[nodiscard]] Json describe(const RobotSettings& settings, const physics::Worlds& worlds, std::optional<int> steps,
                                int every) const;

    RobotFile file_type;
    std::optional<Task> task;
    Scene scene;
    physics::Model model;
};

}  // namespace trine::engine
