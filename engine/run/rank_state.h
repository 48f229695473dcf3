// One rank's part of a simulation's state, on its way to a checkpoint or from one.
#pragma once

#include "engine/output/checkpoint_file.h"
#include "engine/output/write_queue.h"

namespace trine::engine {

class RankState {
public:
    using Keep = std::function<void(Archive&)>;
    using Store = std::function<void(std::vector<Archive::Array>, const Lanes&)>;

    /// `keep` names the state of the simulation on that queue.
    RankState(Queue& queue, Ranks& ranks, Keep keep) : queue_(queue), ranks_(ranks), keep_(std::move(keep)) {}

    [[nodiscard]] Ranks& ranks() const { return ranks_; }

    void restore(const CheckpointFile& file);
    /// Waits for the one before, and then only for a copy on the device, which `store` takes on another thread.
    void save(Store store);
    /// These two throw the error of a store that has failed.
    [[nodiscard]] bool is_idle() const { return stores_.is_idle(); }
    void wait() const { stores_.wait(); }

private:
    Queue& queue_;
    Ranks& ranks_;
    Keep keep_;
    Lanes lanes_;
    WriteQueue stores_;  // last, so that it is waited for first
};

}  // namespace trine::engine
