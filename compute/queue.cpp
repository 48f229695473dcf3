#include "compute/queue.h"

#include "compute/kernels/clear.h"
#include "foundation/assert.h"
#include "foundation/rounding.h"

TRINE_DECLARE_KERNEL(clear, ClearArgs)

namespace trine {

void Queue::finish() {
    require_live("finish");
    wait();
}

std::unique_ptr<Sequence> Queue::record(const std::function<void()>& work) {
    require_live("record");
    begin_sequence();
    recording_ = true;
    try {
        work();
    } catch (...) {
        recording_ = false;
        end_sequence();
        throw;
    }
    recording_ = false;
    return end_sequence();
}

void Queue::replay(const Sequence& sequence) {
    require_live("replay");
    latest_launch_ = "a recorded sequence";
    launch_sequence(sequence);
}

std::string Queue::error_context() const {
    const std::string& name = device_->info().name;
    return latest_launch_ != nullptr ? fmt::format("{}, at or before '{}'", name, latest_launch_) : name;
}

void Queue::dispatch(const Launch& work) {
    TRINE_ASSERT(work.grid.scratch_floats >= 0 && work.arguments.size() <= large_argument_bytes);
    const DeviceInfo& info = device_->info();
    const std::size_t scratch_bytes = sizeof(float) * std::size_t(work.grid.scratch_floats);
    if (scratch_bytes > info.shared_bytes) {
        throw make_error("'{}' needs {} bytes of shared memory for each team, and {} has {}", work.name, scratch_bytes,
                         info.name, info.shared_bytes);
    }
    if (work.grid.teams <= 0) return;

    latest_launch_ = work.name;
    if (timing_ && !recording_) {
        const double seconds = timed_launch(work);
        KernelTime& time = times_[work.name];
        time.seconds += seconds;
        ++time.launches;
    } else {
        launch(work);
    }
}

void Queue::clear(Memory& memory, std::size_t bytes) {
    constexpr std::size_t max_for_a_kernel = 1 << 20, word = sizeof(std::uint32_t);
    if (device_->info().backend == Backend::cpu || bytes > max_for_a_kernel || bytes % word != 0) {
        return zero_bytes(memory, bytes);
    }
    const kernel::ClearArgs args{.words = {static_cast<std::uint32_t*>(memory.address())}, .count = int(bytes / word)};
    launch({"clear",
            kernel::clear.image,
            {divide_up(args.count, kernel::CLEARED_PER_TEAM)},
            std::as_bytes(std::span(&args, 1))});
}

void Queue::require_live(const char* action) const {
    if (recording_) throw make_error("cannot {} while recording a sequence", action);
}

void Queue::require_room(const char* action, std::size_t wanted, std::size_t size) {
    if (wanted > size) throw make_error("cannot {} {} elements: the buffer holds {}", action, wanted, size);
}

}  // namespace trine
