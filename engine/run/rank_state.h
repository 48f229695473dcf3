// Saves and restores one rank's part of a simulation's state.
#pragma once

#include "engine/output/checkpoint_file.h"
#include "engine/output/write_queue.h"

namespace trine::engine {

class RankState {
public:
    using Serialise = std::function<void(Archive&)>;
    using Store = std::function<void(std::vector<Archive::Array>, const DownloadQueues&)>;

    /// `serialise` names the state of the simulation, whose kernels run on that queue.
    RankState(Queue& queue, Ranks& ranks, Serialise serialise)
        : queue_(queue), ranks_(ranks), serialise_(std::move(serialise)) {}

    [[nodiscard]] Ranks& ranks() const { return ranks_; }

    void restore(const CheckpointFile& file);
    /// Blocks until the previous save has ended, and the state has been copied on the device. `store` receives the copy
    /// on another thread.
    void save(Store store);
    /// Both rethrow the error of a failed `store`.
    [[nodiscard]] bool is_idle() const { return stores_.is_idle(); }
    void wait() const { stores_.wait(); }

private:
    Queue& queue_;
    Ranks& ranks_;
    Serialise serialise_;
    DownloadQueues download_queues_;
    WriteQueue stores_;  // declared last, so its threads are joined first
};

}  // namespace trine::engine
