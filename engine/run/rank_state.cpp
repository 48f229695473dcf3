#include "engine/run/rank_state.h"

#include "engine/run/rank_commands.h"

namespace trine::engine {
namespace {

// Under Vulkan each download waits behind a batch of steps, so it pays to have more under way than the disk needs.
constexpr std::size_t lane_count = 8;

}  // namespace

void RankState::restore(const CheckpointFile& file) {
    Archive archive(queue_, file);
    keep_(archive);
    queue_.finish();
}

void RankState::save(Store store) {
    wait();
    while (lanes_.size() < lane_count) lanes_.push_back(queue_.device().make_queue());
    Archive archive(queue_);
    keep_(archive);
    queue_.finish();
    stores_.add([this, kept = std::move(store), arrays = archive.take_arrays()]() mutable {
        const auto work = [&] { kept(std::move(arrays), lanes_); };
        // Another rank may be waiting to send its part, and would keep this one's steps from ever seeing the error.
        ranks_.size() > 1 ? or_end_job(ranks_, work) : work();
    });
    if (archive.borrows()) wait();
}

}  // namespace trine::engine
