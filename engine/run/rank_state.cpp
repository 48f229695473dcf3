#include "engine/run/rank_state.h"

#include "engine/run/rank_commands.h"

namespace trine::engine {
namespace {

// Under Vulkan each download waits behind a batch of steps, so more must be in flight than the disk alone needs.
constexpr std::size_t download_queue_count = 8;

}  // namespace

void RankState::restore(const CheckpointFile& file) {
    Archive archive(queue_, file);
    serialise_(archive);
    queue_.finish();
}

void RankState::save(Store store) {
    wait();
    while (download_queues_.size() < download_queue_count) download_queues_.push_back(queue_.device().make_queue());
    Archive archive(queue_);
    serialise_(archive);
    queue_.finish();
    stores_.add([this, task = std::move(store), arrays = archive.take_arrays()]() mutable {
        const auto work = [&] { task(std::move(arrays), download_queues_); };
        // Another rank may be blocked sending its part. This rank's steps would then wait for that one, and never see
        // the error.
        ranks_.size() > 1 ? abort_job_on_error(ranks_, work) : work();
    });
    if (archive.borrows()) wait();
}

}  // namespace trine::engine
