// Downloads chunks of device memory on several threads at once, and completes them in order.
#pragma once

#include <functional>
#include <future>
#include <utility>

#include "compute/queue.h"
#include "foundation/assert.h"

namespace trine::engine {

/// Queues of one device. Each downloads one chunk at a time.
using DownloadQueues = std::vector<std::unique_ptr<Queue>>;

/// A ring of host buffers, one for each queue. A call that waits for a chunk rethrows that chunk's error.
class DownloadPipeline {
public:
    using Chunk = std::span<std::byte>;

    explicit DownloadPipeline(const DownloadQueues& queues) : queues_(queues), slots_(queues.size()) {
        TRINE_ASSERT(!queues.empty());
    }

    /// Waits until the next slot is free, and returns its buffer.
    Chunk acquire(std::size_t bytes) {
        Slot& slot = slots_[next_];
        complete(slot);
        if (bytes > slot.capacity) {
            slot.buffer = std::make_unique_for_overwrite<std::byte[]>(bytes);
            slot.capacity = bytes;
        }
        return {slot.buffer.get(), bytes};
    }

    /// Runs `work` for the acquired slot on a new thread. `on_complete` runs later, on the caller's thread, in the
    /// order in which the chunks were started.
    void start(std::function<void(Queue&)> work, std::function<void()> on_complete) {
        Slot& slot = slots_[next_];
        TRINE_ASSERT(!slot.work.valid());
        slot.on_complete = std::move(on_complete);
        slot.work = std::async(std::launch::async, [&queue = *queues_[next_], task = std::move(work)]() mutable {
            std::exchange(task, nullptr)(queue);  // frees the task's captures as soon as it ends
        });
        next_ = (next_ + 1) % slots_.size();
    }

    void drain() {
        for (std::size_t i = 0; i < slots_.size(); ++i) complete(slots_[(next_ + i) % slots_.size()]);
    }

private:
    struct Slot {
        std::unique_ptr<std::byte[]> buffer;
        std::size_t capacity = 0;
        std::function<void()> on_complete;
        std::future<void> work;  // declared last, so its thread is joined before the buffer is freed
    };

    static void complete(Slot& slot) {
        if (!slot.work.valid()) return;
        slot.work.get();
        std::exchange(slot.on_complete, nullptr)();
    }

    const DownloadQueues& queues_;
    std::vector<Slot> slots_;
    std::size_t next_ = 0;
};

}  // namespace trine::engine
