// The first half of a frame: the footprints that its views see, from near to far.
#pragma once

#include "compute/scan.h"
#include "compute/sort.h"
#include "splatting/render/device_splats.h"
#include "splatting/render/tiling.h"
#include "splatting/render/view.h"
#include "trine/renderer.h"

namespace trine::splatting {

/// Views through one lens.
struct Views {
    const Camera& lens;                     ///< its pose is not used
    kernel::Ptr<const kernel::View> table;  ///< [view, set]
    int count = 1;
    Tiling tiling;
};

std::size_t count_of(std::span<const ShownSplats> sets);

/// The chunks of slots that these take in one view.
int chunks_of(const ShownSplats& set);
int chunks_of(std::span<const ShownSplats> sets);

/// Holds the working memory for frames of up to so many chunks, in all their views.
class DepthOrder {
public:
    DepthOrder(Queue& queue, int most_chunks);

    /// It neither allocates nor waits.
    void find(Queue& queue, std::span<const ShownSplats> sets, const Views& views, const RenderOptions& options);

    [[nodiscard]] int chunks() const { return chunks_; }  ///< of the latest frame
    [[nodiscard]] int slots_per_view() const { return chunks_per_view_ * kernel::CHUNK; }
    [[nodiscard]] const Buffer<kernel::PackedFootprint>& footprints() const { return footprints_; }  ///< [slot]
    [[nodiscard]] const Buffer<std::uint32_t>& boxes() const { return boxes_; }                      ///< [slot]
    [[nodiscard]] const Buffer<std::uint32_t>& ranked_slots() const { return sorted_->values; }
    [[nodiscard]] const Buffer<int>& seen() const { return seen_; }  ///< one element: how many have a rank

private:
    int chunks_per_view_ = 0, chunks_ = 0;
    Buffer<kernel::PackedFootprint> footprints_;
    Buffer<std::uint32_t> boxes_, depths_, chunk_starts_;
    Buffer<int> seen_;
    Scan scan_;
    SortItems items_;
    RadixSort sort_;
    const SortItems* sorted_ = &items_;
};

}  // namespace trine::splatting
