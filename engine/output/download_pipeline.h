// Brings pieces of memory off a device, several at once, and hands them on in order.
#pragma once

#include <future>

#include "compute/queue.h"

namespace trine::engine {

/// The queues of one device. Each carries one piece at a time.
using Lanes = std::vector<std::unique_ptr<Queue>>;

/// It holds one piece for each lane. A call that waits for a piece throws the error that the piece met.
class Conveyor {
public:
    using Piece = std::span<std::byte>;

    explicit Conveyor(const Lanes& lanes) : lanes_(lanes), loads_(lanes.size()) {}

    /// Waits for the next lane, and returns its room.
    Piece take_room(std::size_t bytes) {
        Load& load = loads_[next_];
        unload(load);
        if (bytes > load.capacity) {
            load.room = std::make_unique_for_overwrite<std::byte[]>(bytes);
            load.capacity = bytes;
        }
        return {load.room.get(), bytes};
    }

    /// Starts `work` on that lane's own thread. `then` runs later on the caller's, after that of each earlier piece.
    void start(std::function<void(Queue&)> work, std::function<void()> then) {
        Load& load = loads_[next_];
        load.then = std::move(then);
        load.work = std::async(std::launch::async, [&queue = *lanes_[next_], kept = std::move(work)]() mutable {
            std::exchange(kept, nullptr)(queue);  // so that what it holds is freed at once
        });
        next_ = (next_ + 1) % loads_.size();
    }

    void drain() {
        for (std::size_t i = 0; i < loads_.size(); ++i) unload(loads_[(next_ + i) % loads_.size()]);
    }

private:
    struct Load {
        std::unique_ptr<std::byte[]> room;
        std::size_t capacity = 0;
        std::function<void()> then;
        std::future<void> work;  // last, so that it is waited for first
    };

    static void unload(Load& load) {
        if (!load.work.valid()) return;
        load.work.get();
        std::exchange(load.then, nullptr)();
    }

    const Lanes& lanes_;
    std::vector<Load> loads_;
    std::size_t next_ = 0;
};

}  // namespace trine::engine
