// One world of a recorded run, frame by frame.
#pragma once

#include "engine/robots/inputs_file.h"
#include "engine/robots/robot_source.h"
#include "engine/robots/run_folder.h"

namespace trine::engine {

class RecordedWorld {
public:
    /// Throws InputError if the run has no such world, no frames, or neither qpos nor poses.
    RecordedWorld(const std::filesystem::path& folder, int world);

    [[nodiscard]] RunReader& run() { return run_; }
    [[nodiscard]] const RunReader& run() const { return run_; }
    /// The index of a series in the run's manifest.
    [[nodiscard]] std::optional<std::size_t> find(std::string_view series) const;
    /// Whether poses come from xpos and xquat, rather than from qpos.
    [[nodiscard]] bool has_poses() const { return has_poses_; }
    void choose_world(int world);

    /// What reads the model, scene or task that the run was made from. Throws InputError if that is gone.
    [[nodiscard]] RobotSettings own_source() const;
    /// A run of version 1 kept no copy of its source, so this adds a note if that has been edited since.
    void note_changes(const RobotFiles& source, std::vector<std::string>& notes) const;
    [[nodiscard]] std::string keyframe() const;
    /// Chooses between poses and qpos for this model. Throws InputError if the run matches neither its bodies nor its
    /// joints.
    void fit(const physics::Model& model);
    /// The run's --inputs for `count` worlds, from the chosen one on. If they do not suit the model, or a run of
    /// version 1 has lost them, it adds a note and returns none.
    [[nodiscard]] Inputs inputs(const physics::Model& model, std::vector<std::string>& notes, int count = 1) const;

    /// The frames to draw: `count` evenly spaced ones that end with the last; or else `rate` per simulated second; or
    /// else all.
    [[nodiscard]] std::vector<std::size_t> choose(std::optional<int> count, std::optional<double> rate) const;

    struct Pose {
        std::span<const float> qpos, xpos, xquat;  ///< either qpos is empty, or the others are
    };

    /// Visits the frames, which must be in ascending order. It reads only the files that hold them.
    void play(std::span<const std::size_t> frames, const std::function<void(const Pose&)>& visit) const;

private:
    std::filesystem::path folder_;
    RunReader run_;
    std::size_t world_ = 0;
    bool has_poses_;
};

}  // namespace trine::engine
