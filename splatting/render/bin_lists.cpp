#include "splatting/render/bin_lists.h"

#include <bit>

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
int parted_bits(const Views& views) { return std::min(bits_for(views.count), kernel::MOST_PARTED_BITS); }

std::uint64_t read_sum(Queue& queue, const Buffer<kernel::WideSum>& buffer) {
    kernel::WideSum sum{};
    queue.download(std::span(&sum, 1), buffer);
    return std::uint64_t(sum.high) << 32 | sum.low;
}

}  // namespace

BinLists::BinLists(Queue& queue, const DepthOrder& order)
    : ranked_boxes_(queue.device(), order.boxes().size()),
      chunk_pairs_(queue.device(), order.boxes().size() / kernel::CHUNK),
      pair_count_(queue.device(), 1),
      class_sizes_(queue.device(), kernel::CLASSES),
      most_pairs_(queue.device(), 1),
      unlisted_(queue.device(), 1),
      lists_(queue.device(), kernel::CLASSES * most_bins),
      scan_(queue.device()),
      pairs_(std::make_unique<Pairs>(queue.device(), 0)) {
    queue.zero(most_pairs_);
}

void BinLists::count(Queue& queue, const DepthOrder& order) {
    queue.run("count pairs", kernel::count_pairs, {divide_up(order.chunks(), kernel::COUNTED_CHUNKS)},
              {order.seen().ptr(), order.ranked_slots().ptr(), order.boxes().ptr(), ranked_boxes_.ptr(),
               chunk_pairs_.ptr(), class_sizes_.ptr(), order.chunks()});
    scan_(queue, chunk_pairs_, order.chunks());
}

std::uint64_t BinLists::pairs_counted(Queue& queue) const { return read_sum(queue, scan_.total()); }
std::uint64_t BinLists::most_pairs(Queue& queue) const { return read_sum(queue, most_pairs_); }

void BinLists::reserve(Device& device, std::size_t pairs) {
    if (pairs > capacity()) pairs_ = std::make_unique<Pairs>(device, pairs);
}

kernel::Listing BinLists::list(Queue& queue, const DepthOrder& order, const Views& views) {
    const kernel::BinGrid bins{.across = views.tiling.bins_in(views.lens.width),
                               .per_view = views.tiling.bins_in(views.lens),
                               .count = views.tiling.bins_in(views.lens) * views.count,
                               .slots_per_view = order.slots_per_view()};
    write_pairs(queue, order, views, bins);
    const int parted = parted_bits(views),
              last_key = kernel::bin_key(views.count - 1, bins.per_view - 1, bins.per_view, parted);
    const SortItems& pairs =
        pairs_->sort(queue, pairs_->items, pair_count_, {.first = parted, .end = bits_for(last_key + 1)});

    queue.run(
        "find lists", kernel::find_lists, {divide_up(bins.count, kernel::BINS_PER_TEAM)},
        {pair_count_.ptr(), pairs.keys.ptr(), class_sizes_.ptr(), lists_.ptr(), bins.count, bins.per_view, parted});
    return {.class_sizes = class_sizes_.ptr(),
            .lists = lists_.ptr(),
            .keys = pairs.keys.ptr(),
            .pair_slots = pairs.values.ptr(),
            .footprints = order.footprints().ptr(),
            .unlisted = unlisted_.ptr(),
            .ranked_boxes = ranked_boxes_.ptr(),
            .ranked_slots = order.ranked_slots().ptr(),
            .bins = bins,
            .width = views.lens.width,
            .height = views.lens.height};
}

void BinLists::write_pairs(Queue& queue, const DepthOrder& order, const Views& views, kernel::BinGrid bins) {
    queue.run("write pairs", kernel::write_pairs, {order.chunks()},
              {.seen = order.seen().ptr(),
               .slots = order.ranked_slots().ptr(),
               .ranked_boxes = ranked_boxes_.ptr(),
               .footprints = order.footprints().ptr(),
               .chunk_pairs = chunk_pairs_.ptr(),
               .total = scan_.total().ptr(),
               .unlisted = unlisted_.ptr(),
               .pair_count = pair_count_.ptr(),
               .most_pairs = most_pairs_.ptr(),
               .keys = pairs_->items.keys.ptr(),
               .pair_slots = pairs_->items.values.ptr(),
               .bins = bins,
               .tile_side = views.tiling.tile_side(),
               .parted_bits = parted_bits(views),
               .capacity = int(capacity())});
}

}  // namespace trine::splatting
