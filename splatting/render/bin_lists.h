// The second half of a frame: for each bin of the image, the footprints that touch it, from near to far.
#pragma once

#include "splatting/render/blend.h"
#include "splatting/render/depth_order.h"

namespace trine::splatting {

struct Bins {
    explicit Bins(const Camera& camera)
        : across((camera.width + kernel::BIN_SIDE - 1) / kernel::BIN_SIDE),
          count(across * ((camera.height + kernel::BIN_SIDE - 1) / kernel::BIN_SIDE)) {}

    int across, count;
};

/// Holds the working memory for one DepthOrder. `count` and `list` neither allocate nor wait.
class BinLists {
public:
    BinLists(Queue& queue, const DepthOrder& order);

    void count(Queue& queue, const DepthOrder& order);
    /// Waits for the latest count.
    [[nodiscard]] std::uint64_t pairs_needed(Queue& queue) const;

    [[nodiscard]] std::size_t capacity() const { return pairs_->items.keys.size(); }
    void reserve(Device& device, std::size_t pairs);

    /// Lists the nearest footprints, as far as there is room. Returns all that blending needs but the image.
    kernel::BlendArgs list(Queue& queue, const DepthOrder& order, Bins bins);

private:
    struct Pairs {
        Pairs(Device& device, std::size_t capacity)
            : items{{device, capacity}, {device, capacity}}, sort(device, {.capacity = capacity}) {}

        SortItems items;
        RadixSort sort;
    };

    void run_pairs(Queue& queue, const DepthOrder& order, const char* name, int stage, int bins_across = 0);

    Buffer<std::uint32_t> ranked_boxes_, chunk_pairs_;
    Buffer<int> chunk_count_, pair_count_, class_sizes_, class_bins_;
    Buffer<kernel::Slice> unlisted_, lists_;
    Scan scan_;
    std::unique_ptr<Pairs> pairs_;
};

}  // namespace trine::splatting
