// The second half of binning: for each bin, the list of footprints that overlap it, from front to back.
#pragma once

#include "splatting/render/depth_sorter.h"
#include "splatting/render/tile.h"

namespace trine::splatting {

/// Holds the working memory for one DepthSorter's frames. `count` and `build` neither allocate nor wait.
class BinLists {
public:
    BinLists(Queue& queue, const DepthSorter& sorter);

    /// Counts the pairs of each chunk of ranks, and scans the counts into offsets.
    void count(Queue& queue, const DepthSorter& sorter);
    /// The latest count of pairs, and the highest of any frame that was built. Both wait for the device.
    [[nodiscard]] std::uint64_t pairs_counted(Queue& queue) const;
    [[nodiscard]] std::uint64_t max_pairs(Queue& queue) const;

    [[nodiscard]] std::size_t capacity() const { return pairs_->items.keys.size(); }
    void reserve(Device& device, std::size_t pairs);

    /// Writes the pairs, sorts them by bin, and finds each bin's list. The farthest footprints may overflow the buffer.
    kernel::BinnedSplats build(Queue& queue, const DepthSorter& sorter, const ViewBatch& views);

private:
    struct Pairs {
        Pairs(Device& device, std::size_t capacity)
            : items{{device, capacity}, {device, capacity}}, sort(device, {.capacity = capacity}) {}

        SortItems items;
        RadixSort sort;
    };

    void write_pairs(Queue& queue, const DepthSorter& sorter, const ViewBatch& views, kernel::BinGrid bins);

    Buffer<std::uint32_t> ranked_rects_, chunk_pairs_;
    Buffer<int> pair_count_, bucket_sizes_;
    Buffer<kernel::WideSum> max_pairs_;
    Buffer<kernel::Slice> overflow_;
    Buffer<kernel::BinList> lists_;
    Scan scan_;
    std::unique_ptr<Pairs> pairs_;
};

}  // namespace trine::splatting
