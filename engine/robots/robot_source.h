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
    /// If `steps` come from an earlier run of a task: its duration then. A new duration takes their place.
    std::optional<double> earlier_duration;
    bool plans_without_adapting = false;  ///< with the defaults of runs from before noise adapted and was annealed
    bool plans_with_anchored = false;     ///< unless its task names a mode, as in runs from before the mode `mujoco`
    std::optional<int> every;             ///< steps between frames; by default 1, or more to keep a run small
    std::vector<std::string> record;
    std::optional<int> worlds;  ///< by default, as many as the inputs have, or one
    float noise = 0;
    std::optional<std::uint64_t> seed;

    UrdfOptions urdf;  ///< in addition to those that a scene or a task sets
    ModelOverrides overrides;
    std::vector<std::string> task_overrides, scene_overrides;
    physics::WorldOptions options;  ///< `count` is ignored

    /// Applies "key=value". Throws InputError, listing the keys, for one that it does not know.
    /// For a task, other keys are those of its file.
    void set(std::string_view assignment);
    /// By the mode's name.
    void choose_contact(std::string_view mode);
    /// Reads a model with `urdf`.
    [[nodiscard]] physics::ReadModel model_reader() const;
};

/// The files of a model, a scene or a task, as they were read.
struct RobotFiles {
    /// A scene's colliders are made on that device.
    explicit RobotFiles(const RobotSettings& settings, const DeviceChoice& device = {});

    RobotFile file_type;
    std::string toml, motion_csv;  ///< either may be empty
    std::filesystem::path motion_file;
    std::map<std::string, std::filesystem::path> splat_files;  ///< by the names of their sets
    std::optional<Task> task;
    Scene scene;  ///< for a model or a task, it has only the model

private:
    Scene read(const RobotSettings& settings, const DeviceChoice& device);
};

struct RobotSource : RobotFiles {
    /// A task's planner uses that device.
    RobotSource(const RobotSettings& settings, const DeviceInfo& device);

    [[nodiscard]] const physics::ModelArrays& arrays() const;
    /// The keyframe that the scene or the settings name, or else the model's initial pose.
    [[nodiscard]] const physics::Keyframe& keyframe() const;
    /// The `settings` of a run's manifest. A recording in the viewer has no number of steps.
    [[nodiscard]] Json describe(const RobotSettings& settings, const physics::Worlds& worlds, std::optional<int> steps,
                                int every) const;

    physics::Model model;
};

}  // namespace trine::engine
