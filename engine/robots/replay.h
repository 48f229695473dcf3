// One world of a recorded run, frame by frame.
#pragma once

#include "engine/input/inputs_file.h"
#include "engine/robots/run_folder.h"

namespace trine::engine {

class Replay {
public:
    /// Throws InputError if the run has no such world, no frames, or neither qpos nor poses.
    Replay(const std::filesystem::path& folder, int world);

    [[nodiscard]] RunReader& run() { return run_; }
    [[nodiscard]] const RunReader& run() const { return run_; }
    /// The place of a series among the run's.
    [[nodiscard]] std::optional<std::size_t> find(std::string_view series) const;
    /// Whether it is posed by xpos and xquat, rather than by qpos.
    [[nodiscard]] bool has_poses() const { return has_poses_; }
    void choose_world(int world);

    /// The model, scene or task that it ran. Throws InputError if that is gone.
    [[nodiscard]] std::filesystem::path source() const;
    [[nodiscard]] std::string keyframe() const;
    [[nodiscard]] std::vector<std::string> task_overrides() const;
    /// Chooses what poses this model. Throws InputError if the run has neither its bodies nor its joints.
    void fit(const physics::Model& model);
    /// The share of the run's --inputs for so many worlds, from ours on. If they are gone or do not fit, it adds a
    /// note.
    [[nodiscard]] Inputs inputs(const physics::Model& model, std::vector<std::string>& notes, int count = 1) const;

    /// The frames to show: so many, spread evenly, of which one is the last; or at a rate, in real time; or all.
    [[nodiscard]] std::vector<std::size_t> choose(std::optional<int> count, std::optional<double> rate) const;

    struct Pose {
        std::span<const float> qpos, xpos, xquat;  ///< either qpos is empty, or the others are
    };

    /// Visits the frames, which must not descend. It reads only the files that hold them.
    void play(std::span<const std::size_t> frames, const std::function<void(const Pose&)>& visit) const;

private:
    [[nodiscard]] std::string setting(const char* key) const;

    std::filesystem::path folder_;
    RunReader run_;
    std::size_t world_ = 0;
    bool has_poses_;
};

}  // namespace trine::engine
