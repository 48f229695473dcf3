// The checkpoints of one simulation in a run's folder.
#pragma once

#include "engine/output/output_folder.h"
#include "engine/run/rank_state.h"

namespace trine::engine {

class Checkpoints {
public:
    /// Their names begin with `series`, which has no underscore. `keep` names the state of the simulation on that
    /// queue.
    Checkpoints(const RunClaim& claim, std::string_view series, Queue& queue, Ranks& ranks, RankState::Keep keep);

    /// Restores the latest, if there is one. Throws InputError if that is damaged, or belongs to another run.
    void restore();
    /// The step of the one that was last restored or saved.
    [[nodiscard]] std::optional<std::int64_t> latest() const { return latest_; }
    [[nodiscard]] std::filesystem::path path_of(std::int64_t step) const;

    /// Waits for the one before, and then only for a copy on the device. The file appears after the run's `output` up
    /// to this step is safe, and then all but the one before it are removed.
    void save(std::int64_t step, const Pending& output);
    /// These two throw the error of a write that has failed.
    [[nodiscard]] bool is_idle() const { return state_.is_idle(); }
    void wait() const { state_.wait(); }

private:
    [[nodiscard]] NumberedFiles files() const { return {prefix_.c_str(), checkpoint_digits}; }
    void write(std::int64_t step, std::vector<Archive::Array> arrays, const Lanes& lanes);

    const RunClaim& claim_;
    std::string prefix_;
    std::optional<std::int64_t> latest_;
    RankState state_;  // last, so that it is waited for first
};

/// The part that each other rank has in them.
void restore_share(RankState& state, const std::filesystem::path& path);
void save_share(RankState& state);

}  // namespace trine::engine
