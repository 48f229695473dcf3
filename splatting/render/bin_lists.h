// The second half of a frame: for each bin of its views, the footprints that touch it, from near to far.
#pragma once

#include "splatting/render/depth_order.h"
#include "splatting/render/tile.h"

namespace trine::splatting {

/// Holds the working memory for one DepthOrder. `count` and `list` neither allocate nor wait.
class BinLists {
public:
    BinLists(Queue& queue, const DepthOrder& order);

    void count(Queue& queue, const DepthOrder& order);
    /// These two wait: for the latest count, and for the highest of all that were listed.
    [[nodiscard]] std::uint64_t pairs_counted(Queue& queue) const;
    [[nodiscard]] std::uint64_t most_pairs(Queue& queue) const;

    [[nodiscard]] std::size_t capacity() const { return pairs_->items.keys.size(); }
    void reserve(Device& device, std::size_t pairs);

    /// Lists the nearest footprints, as far as there is room.
    kernel::Listing list(Queue& queue, const DepthOrder& order, const Views& views);

private:
    struct Pairs {
        Pairs(Device& device, std::size_t capacity)
            : items{{device, capacity}, {device, capacity}}, sort(device, {.capacity = capacity}) {}

        SortItems items;
        RadixSort sort;
    };

    void write_pairs(Queue& queue, const DepthOrder& order, const Views& views, kernel::BinGrid bins);

    Buffer<std::uint32_t> ranked_boxes_, chunk_pairs_;
    Buffer<int> pair_count_, class_sizes_;
    Buffer<kernel::WideSum> most_pairs_;
    Buffer<kernel::Slice> unlisted_;
    Buffer<kernel::BinList> lists_;
    Scan scan_;
    std::unique_ptr<Pairs> pairs_;
};

}  // namespace trine::splatting
