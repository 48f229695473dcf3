#include "splatting/render/tile_binner.h"

namespace trine::splatting {
namespace {

// The first buffer has room for every splat in a few bins, and for many splats that fill the screen.
constexpr std::uint64_t usual_pairs_per_splat = 2, usual_pairs_per_bin = 256;
constexpr std::uint64_t headroom = 2;
constexpr std::uint64_t memory_per_pair = 128;  // a pair takes 16 bytes, so pairs get at most 1/8 of device memory

}  // namespace

TileBinner::TileBinner(Queue& queue, int max_chunks, std::size_t max_pairs)
    : queue_(queue),
      max_pairs_(std::min(max_pairs, queue.device().info().memory_bytes / memory_per_pair)),
      sorter_(queue, max_chunks),
      lists_(queue, sorter_) {}

kernel::BinnedSplats TileBinner::bin(std::span<const DrawableSplats> sets, const ViewBatch& views,
                                     const RenderOptions& options) {
    sorter_.project_and_sort(queue_, sets, views, options);
    lists_.count(queue_, sorter_);
    reserve_pairs(views.tiling.bins_in(views.lens) * views.count);
    return lists_.build(queue_, sorter_, views);
}

void TileBinner::finish() { pairs_needed_ = lists_.max_pairs(queue_); }

// Reading back this frame's count of pairs stalls a GPU, so a GPU reads it only for a frame with more bins than any
// before. Its other frames use the count that `finish` last read.
void TileBinner::reserve_pairs(int bins) {
    const bool more_bins = bins > max_bins_;
    if (more_bins || queue_.device().info().backend == Backend::cpu) pairs_needed_ = lists_.pairs_counted(queue_);
    if (!more_bins && pairs_needed_ <= pair_capacity()) return;

    const std::uint64_t usual = usual_pairs_per_splat * sorter_.rects().size() + usual_pairs_per_bin * bins;
    lists_.reserve(queue_.device(), std::min(std::max(headroom * pairs_needed_, usual), max_pairs_));
    max_bins_ = std::max(max_bins_, bins);
}

}  // namespace trine::splatting
