// Files that are written in order, on other threads.
#pragma once

#include <future>

namespace trine::engine {

/// It is ready once some files are safe on disk, or holds the error. An empty one has nothing to wait for.
using Pending = std::shared_future<void>;

/// The caller bounds how much is queued. After a write fails no later one starts, so a run never has a gap.
class WriteQueue {
public:
    template <class Write>
    void add(Write write) {
        latest_ = std::async(std::launch::async, [before = latest_, kept = std::move(write)]() mutable {
            Write own = std::move(kept);  // so that its data are freed as soon as they are written
            if (before.valid()) std::exchange(before, {}).get();
            own();
        });
    }

    /// These two throw the error of a write that has failed.
    void wait() const {
        if (latest_.valid()) latest_.get();
    }
    [[nodiscard]] bool is_idle() const {
        if (latest_.valid() && latest_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return false;
        wait();
        return true;
    }

    /// Of all that has been added.
    [[nodiscard]] Pending pending() const { return latest_; }

private:
    Pending latest_;
};

}  // namespace trine::engine
