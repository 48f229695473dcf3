#include "splatting/render/bin_lists.h"

#include <bit>

#include "splatting/render/find_lists.h"
#include "splatting/render/pairs.h"

TRINE_DECLARE_KERNEL(pair_splats, PairArgs)
TRINE_DECLARE_KERNEL(find_lists, FindListsArgs)

namespace trine::splatting {
namespace {

constexpr int most_bins_across = Camera::longest_side / kernel::BIN_SIDE, most_bins = 1 << kernel::BIN_BITS;
static_assert(most_bins_across <= 256 && most_bins_across * most_bins_across <= most_bins, "for boxes, and for keys");

}  // namespace

BinLists::BinLists(Queue& queue, const DepthOrder& order)
    : ranked_boxes_(queue.device(), order.boxes().size()),
      chunk_pairs_(queue.device(), order.chunks()),
      chunk_count_(queue.upload(std::vector{order.chunks()})),
      pair_count_(queue.device(), 1),
      class_sizes_(queue.device(), kernel::CLASSES),
      class_bins_(queue.device(), kernel::CLASSES * most_bins),
      unlisted_(queue.device(), 1),
      lists_(queue.device(), most_bins),
      scan_(queue.device()),
      pairs_(std::make_unique<Pairs>(queue.device(), 0)) {}

void BinLists::count(Queue& queue, const DepthOrder& order) {
    run_pairs(queue, order, "count pairs", kernel::COUNT_PAIRS);
    scan_(queue, chunk_pairs_, chunk_count_);
}

std::uint64_t BinLists::pairs_needed(Queue& queue) const {
    kernel::WideSum total{};
    queue.download(std::span(&total, 1), scan_.total());
    return std::uint64_t(total.high) << 32 | total.low;
}

void BinLists::reserve(Device& device, std::size_t pairs) {
    if (pairs > capacity()) pairs_ = std::make_unique<Pairs>(device, pairs);
}

kernel::BlendArgs BinLists::list(Queue& queue, const DepthOrder& order, Bins bins) {
    run_pairs(queue, order, "write pairs", kernel::WRITE_PAIRS, bins.across);
    const int bin_bits = int(std::bit_width(unsigned(bins.count - 1)));
    const SortItems& pairs = pairs_->sort(queue, pairs_->items, pair_count_, {.end = bin_bits});

    queue.run("find lists", kernel::find_lists, {(bins.count + kernel::BINS_PER_TEAM - 1) / kernel::BINS_PER_TEAM},
              {pair_count_.ptr(), pairs.keys.ptr(), lists_.ptr(), class_sizes_.ptr(), class_bins_.ptr(), bins.count});
    return {.class_sizes = class_sizes_.ptr(),
            .class_bins = class_bins_.ptr(),
            .lists = lists_.ptr(),
            .keys = pairs.keys.ptr(),
            .pair_slots = pairs.values.ptr(),
            .footprints = order.footprints().ptr(),
            .unlisted = unlisted_.ptr(),
            .ranked_boxes = ranked_boxes_.ptr(),
            .ranked_slots = order.ranked_slots().ptr(),
            .bins_across = bins.across,
            .bin_count = bins.count};
}

void BinLists::run_pairs(Queue& queue, const DepthOrder& order, const char* name, int stage, int bins_across) {
    queue.run(name, kernel::pair_splats, {order.chunks()},
              {.seen = order.seen().ptr(),
               .slots = order.ranked_slots().ptr(),
               .footprints = order.footprints().ptr(),
               .boxes = order.boxes().ptr(),
               .total = scan_.total().ptr(),
               .ranked_boxes = ranked_boxes_.ptr(),
               .chunk_pairs = chunk_pairs_.ptr(),
               .unlisted = unlisted_.ptr(),
               .pair_count = pair_count_.ptr(),
               .class_sizes = class_sizes_.ptr(),
               .keys = pairs_->items.keys.ptr(),
               .pair_slots = pairs_->items.values.ptr(),
               .capacity = int(capacity()),
               .bins_across = bins_across,
               .stage = stage});
}

}  // namespace trine::splatting
