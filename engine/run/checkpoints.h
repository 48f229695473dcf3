// The checkpoints of one simulation in a run's folder.
#pragma once

#include "engine/output/output_folder.h"
#include "engine/run/rank_state.h"

namespace trine::engine {

class Checkpoints {
public:
    /// File names begin with `name`, which has no underscore. `serialise` names the state of the simulation, whose
    /// kernels run on that queue.
    Checkpoints(const OutputFolder& output, std::string_view name, Queue& queue, Ranks& ranks,
                RankState::Serialise serialise);

    /// Restores the latest checkpoint, if there is one. Throws InputError if it is damaged, or belongs to another run.
    void restore();
    /// The step of the checkpoint that was last restored or saved.
    [[nodiscard]] std::optional<std::int64_t> latest() const { return latest_; }
    [[nodiscard]] std::filesystem::path path_of(std::int64_t step) const;

    /// Blocks until the previous checkpoint is written, and the state has been copied on the device. The file appears
    /// once `written`, the run's output up to this step, is on disk. All but the two latest checkpoints are then
    /// removed.
    void save(std::int64_t step, const Pending& written);
    /// Both rethrow the error of a failed write.
    [[nodiscard]] bool is_idle() const { return state_.is_idle(); }
    void wait() const { state_.wait(); }

private:
    [[nodiscard]] NumberedFiles files() const { return {prefix_.c_str(), checkpoint_digits}; }
    void write(std::int64_t step, std::vector<Archive::Array> arrays, const DownloadQueues& queues);

    const OutputFolder& output_;
    std::string prefix_;
    std::optional<std::int64_t> latest_;
    RankState state_;  // declared last, so its threads are joined first
};

/// A worker rank's side of `restore` and `save`.
void restore_checkpoint_part(RankState& state, const std::filesystem::path& path);
void send_checkpoint_part(RankState& state);

}  // namespace trine::engine
