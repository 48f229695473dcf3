// Writes files in order, on background threads.
#pragma once

#include <future>

namespace trine::engine {

/// Becomes ready when some files are on disk, or holds the error. An invalid future means that nothing is pending.
using Pending = std::shared_future<void>;

/// The caller limits how much is queued. After a write fails no later one starts, so a run never has a gap.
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

    /// Both rethrow the error of a failed write.
    void wait() const {
        if (latest_.valid()) latest_.get();
    }
    [[nodiscard]] bool is_idle() const {
        if (latest_.valid() && latest_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return false;
        wait();
        return true;
    }

    /// Ready once every write that has been added is done.
    [[nodiscard]] Pending pending() const { return latest_; }

private:
    Pending latest_;
};

}  // namespace trine::engine
