#include "splatting/render/bin_lists.h"

#include <bit>

#include "splatting/render/find_lists.h"
#include "splatting/render/pairs.h"

TRINE_DECLARE_KERNEL(pair_splats, PairArgs)
TRINE_DECLARE_KERNEL(find_lists, FindListsArgs)

namespace trine::splatting {
namespace {

constexpr int most_bins_across = Camera::longest_side / kernel::BIN_SIDE;
static_assert(most_bins_across <= 256 && most_bins_across * most_bins_across <= most_bins, "for boxes, and for keys");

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
    run_pairs(queue, order, "count pairs", kernel::COUNT_PAIRS);
    scan_(queue, chunk_pairs_, order.chunks());
}

std::uint64_t BinLists::pairs_counted(Queue& queue) const { return read_sum(queue, scan_.total()); }
std::uint64_t BinLists::most_pairs(Queue& queue) const { return read_sum(queue, most_pairs_); }

void BinLists::reserve(Device& device, std::size_t pairs) {
    if (pairs > capacity()) pairs_ = std::make_unique<Pairs>(device, pairs);
}

kernel::Listing BinLists::list(Queue& queue, const DepthOrder& order, const Views& views) {
    const kernel::BinGrid bins{.across = bins_in(views.lens.width),
                               .per_view = bins_in(views.lens),
                               .count = bins_in(views.lens) * views.count,
                               .slots_per_view = order.slots_per_view()};
    run_pairs(queue, order, "write pairs", kernel::WRITE_PAIRS, bins);
    const int bin_bits = int(std::bit_width(unsigned(bins.count - 1)));
    const SortItems& pairs = pairs_->sort(queue, pairs_->items, pair_count_, {.end = bin_bits});

    queue.run("find lists", kernel::find_lists, {(bins.count + kernel::BINS_PER_TEAM - 1) / kernel::BINS_PER_TEAM},
              {pair_count_.ptr(), pairs.keys.ptr(), class_sizes_.ptr(), lists_.ptr(), bins.count});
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

void BinLists::run_pairs(Queue& queue, const DepthOrder& order, const char* name, int stage, kernel::BinGrid bins) {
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
               .most_pairs = most_pairs_.ptr(),
               .class_sizes = class_sizes_.ptr(),
               .keys = pairs_->items.keys.ptr(),
               .pair_slots = pairs_->items.values.ptr(),
               .bins = bins,
               .capacity = int(capacity()),
               .stage = stage});
}

}  // namespace trine::splatting
