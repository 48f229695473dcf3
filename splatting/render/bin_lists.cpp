#include "splatting/render/bin_lists.h"

#include <bit>

#include "foundation/assert.h"
#include "foundation/rounding.h"
#include "splatting/render/count_pairs.h"
#include "splatting/render/find_lists.h"
#include "splatting/render/write_pairs.h"

TRINE_DECLARE_KERNEL(count_pairs, CountPairsArgs)
TRINE_DECLARE_KERNEL(write_pairs, WritePairsArgs)
TRINE_DECLARE_KERNEL(find_lists, FindListsArgs)

namespace trine::splatting {
namespace {

int bits_for(int count) { return int(std::bit_width(unsigned(count - 1))); }
int view_bits_of(const ViewBatch& views) { return std::min(bits_for(views.count), kernel::MAX_VIEW_BITS); }

std::uint64_t read_sum(Queue& queue, const Buffer<kernel::WideSum>& buffer) {
    kernel::WideSum sum{};
    queue.download(std::span(&sum, 1), buffer);
    return std::uint64_t(sum.high) << 32 | sum.low;
}

}  // namespace

BinLists::BinLists(Queue& queue, const DepthSorter& sorter)
    : ranked_rects_(queue.device(), sorter.rects().size()),
      chunk_pairs_(queue.device(), sorter.rects().size() / kernel::CHUNK),
      pair_count_(queue.device(), 1),
      bucket_sizes_(queue.device(), kernel::LENGTH_BUCKETS),
      max_pairs_(queue.device(), 1),
      overflow_(queue.device(), 1),
      lists_(queue.device(), kernel::LENGTH_BUCKETS * max_bins),
      scan_(queue.device()),
      pairs_(std::make_unique<Pairs>(queue.device(), 0)) {
    queue.zero(max_pairs_);
}

void BinLists::count(Queue& queue, const DepthSorter& sorter) {
    queue.run("count pairs", kernel::count_pairs, {divide_up(sorter.chunks(), kernel::COUNTED_CHUNKS)},
              {sorter.visible_count().ptr(), sorter.ranked_slots().ptr(), sorter.rects().ptr(), ranked_rects_.ptr(),
               chunk_pairs_.ptr(), bucket_sizes_.ptr(), sorter.chunks()});
    scan_(queue, chunk_pairs_, sorter.chunks());
}

std::uint64_t BinLists::pairs_counted(Queue& queue) const { return read_sum(queue, scan_.total()); }
std::uint64_t BinLists::max_pairs(Queue& queue) const { return read_sum(queue, max_pairs_); }

void BinLists::reserve(Device& device, std::size_t pairs) {
    if (pairs > capacity()) pairs_ = std::make_unique<Pairs>(device, pairs);
}

kernel::BinnedSplats BinLists::build(Queue& queue, const DepthSorter& sorter, const ViewBatch& views) {
    const kernel::BinGrid bins{.columns = views.tiling.bins_in(views.lens.width),
                               .per_view = views.tiling.bins_in(views.lens),
                               .count = views.tiling.bins_in(views.lens) * views.count,
                               .slots_per_view = sorter.slots_per_view()};
    write_pairs(queue, sorter, views, bins);
    // The pairs are written in order of depth, so a stable sort by bin alone leaves each list in that order.
    const int view_bits = view_bits_of(views);
    const int last_key = kernel::bin_key(views.count - 1, bins.per_view - 1, bins.per_view, view_bits);
    TRINE_ASSERT(last_key < max_bins);
    const SortItems& pairs =
        pairs_->sort(queue, pairs_->items, pair_count_, {.first = view_bits, .end = bits_for(last_key + 1)});

    queue.run(
        "find lists", kernel::find_lists, {divide_up(bins.count, kernel::BINS_PER_TEAM)},
        {pair_count_.ptr(), pairs.keys.ptr(), bucket_sizes_.ptr(), lists_.ptr(), bins.count, bins.per_view, view_bits});
    return {.bucket_sizes = bucket_sizes_.ptr(),
            .lists = lists_.ptr(),
            .keys = pairs.keys.ptr(),
            .pair_slots = pairs.values.ptr(),
            .footprints = sorter.footprints().ptr(),
            .overflow = overflow_.ptr(),
            .ranked_rects = ranked_rects_.ptr(),
            .ranked_slots = sorter.ranked_slots().ptr(),
            .bins = bins,
            .width = views.lens.width,
            .height = views.lens.height};
}

void BinLists::write_pairs(Queue& queue, const DepthSorter& sorter, const ViewBatch& views, kernel::BinGrid bins) {
    queue.run("write pairs", kernel::write_pairs, {sorter.chunks()},
              {.visible_count = sorter.visible_count().ptr(),
               .slots = sorter.ranked_slots().ptr(),
               .ranked_rects = ranked_rects_.ptr(),
               .footprints = sorter.footprints().ptr(),
               .chunk_pairs = chunk_pairs_.ptr(),
               .total = scan_.total().ptr(),
               .overflow = overflow_.ptr(),
               .pair_count = pair_count_.ptr(),
               .max_pairs = max_pairs_.ptr(),
               .keys = pairs_->items.keys.ptr(),
               .pair_slots = pairs_->items.values.ptr(),
               .bins = bins,
               .tile_side = views.tiling.tile_side(),
               .view_bits = view_bits_of(views),
               .capacity = int(capacity())});
}

}  // namespace trine::splatting
