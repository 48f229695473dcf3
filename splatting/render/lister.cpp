#include "splatting/render/lister.h"

namespace trine::splatting {
namespace {

// There is room for every splat in a few bins, and for many that fill the screen, before any frame shows the need.
constexpr std::uint64_t usual_pairs_per_splat = 2, usual_pairs_per_bin = 256;
constexpr std::uint64_t headroom = 2;
constexpr std::uint64_t memory_per_pair = 128;  // a pair takes 16 bytes, so all take at most an eighth of the device

}  // namespace

Lister::Lister(Queue& queue, int most_chunks, std::size_t most_pairs)
    : queue_(queue),
      most_pairs_(std::min(most_pairs, queue.device().info().memory_bytes / memory_per_pair)),
      order_(queue, most_chunks),
      lists_(queue, order_) {}

kernel::Listing Lister::list(std::span<const ShownSplats> sets, const Views& views, const RenderOptions& options) {
    order_.find(queue_, sets, views, options);
    lists_.count(queue_, order_);
    reserve_pairs(views.tiling.bins_in(views.lens) * views.count);
    return lists_.list(queue_, order_, views);
}

void Lister::learn() { pairs_needed_ = lists_.most_pairs(queue_); }

// A frame that follows a like one goes by what the host last learnt. Only the CPU has nothing to wait for.
void Lister::reserve_pairs(int bins) {
    const bool unlike = bins > most_bins_;
    if (unlike || queue_.device().info().backend == Backend::cpu) pairs_needed_ = lists_.pairs_counted(queue_);
    if (!unlike && pairs_needed_ <= pair_capacity()) return;

    const std::uint64_t usual = usual_pairs_per_splat * order_.boxes().size() + usual_pairs_per_bin * bins;
    lists_.reserve(queue_.device(), std::min(std::max(headroom * pairs_needed_, usual), most_pairs_));
    most_bins_ = std::max(most_bins_, bins);
}

}  // namespace trine::splatting
