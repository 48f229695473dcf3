// The first half of a frame: the footprints that a camera sees, from near to far.
#pragma once

#include "compute/scan.h"
#include "compute/sort.h"
#include "splatting/render/device_splats.h"
#include "splatting/render/footprint.h"
#include "trine/renderer.h"

namespace trine::splatting {

struct PlacedSplats {
    DeviceSplats splats;
    Placement placement;
};

/// Holds the working memory for sets of these sizes.
class DepthOrder {
public:
    DepthOrder(Queue& queue, std::span<const PlacedSplats> sets);

    /// It neither allocates nor waits.
    void find(Queue& queue, std::span<const PlacedSplats> sets, const Camera& camera, const RenderOptions& options);

    [[nodiscard]] int chunks() const { return chunks_; }
    [[nodiscard]] const Buffer<kernel::PackedFootprint>& footprints() const { return footprints_; }  ///< [slot]
    [[nodiscard]] const Buffer<std::uint32_t>& boxes() const { return boxes_; }                      ///< [slot]
    [[nodiscard]] const Buffer<std::uint32_t>& ranked_slots() const { return sorted_->values; }
    [[nodiscard]] const Buffer<int>& seen() const { return seen_; }  ///< one element: how many have a rank

private:
    int chunks_;
    Buffer<kernel::PackedFootprint> footprints_;
    Buffer<std::uint32_t> boxes_, depths_, chunk_starts_;
    Buffer<int> chunk_count_, seen_;
    Scan scan_;
    SortItems items_;
    RadixSort sort_;
    const SortItems* sorted_ = &items_;
};

}  // namespace trine::splatting
