// The first half of binning: projects the splats, and sorts the visible footprints from front to back.
#pragma once

#include "compute/scan.h"
#include "compute/sort.h"
#include "splatting/render/device_splats.h"
#include "splatting/render/tiling.h"
#include "splatting/render/view.h"
#include "trine/renderer.h"

namespace trine::splatting {

/// Views that share one camera's intrinsics, and are binned together.
struct ViewBatch {
    const Camera& lens;                     ///< its pose is not used
    kernel::Ptr<const kernel::View> table;  ///< [view, set]
    int count = 1;
    Tiling tiling;
};

std::size_t count_of(std::span<const DrawableSplats> sets);

/// The chunks that these take in one view. Each set begins a new chunk.
int chunks_of(const DrawableSplats& set);
int chunks_of(std::span<const DrawableSplats> sets);

/// What a projection writes.
struct ProjectedSplats {
    Buffer<kernel::PackedFootprint> footprints;  ///< [slot]
    Buffer<std::uint32_t> rects, depth_keys;     ///< [slot]
    Buffer<std::uint32_t> chunk_sizes;           ///< [chunk]. The sort turns them into offsets
};

/// Holds the working memory for frames of up to `max_chunks` chunks, summed over their views.
class DepthSorter {
public:
    DepthSorter(Queue& queue, int max_chunks);

    /// Fills the buffers below. It never waits, and allocates only the planes, once.
    void project_and_sort(Queue& queue, std::span<const DrawableSplats> sets, const ViewBatch& views,
                          const RenderOptions& options);
    /// For a caller with its own projection, which fills `projected()` for one view, and then calls `sort`.
    [[nodiscard]] ProjectedSplats& projected() { return projected_; }
    void sort(Queue& queue, int chunks_per_view, int views = 1);

    [[nodiscard]] int chunks() const { return chunks_; }  ///< of the latest frame
    [[nodiscard]] int slots_per_view() const { return chunks_per_view_ * kernel::CHUNK; }
    [[nodiscard]] const Buffer<kernel::PackedFootprint>& footprints() const { return projected_.footprints; }
    /// [slot], after a frame with depth.
    [[nodiscard]] const Buffer<kernel::vec4>& planes() const { return planes_; }
    [[nodiscard]] const Buffer<std::uint32_t>& rects() const { return projected_.rects; }
    [[nodiscard]] const Buffer<std::uint32_t>& ranked_slots() const { return sorted_->values; }
    /// One element: the number of ranks.
    [[nodiscard]] const Buffer<int>& visible_count() const { return visible_count_; }

private:
    void project(Queue& queue, std::span<const DrawableSplats> sets, const ViewBatch& views,
                 const RenderOptions& options);

    int chunks_per_view_ = 0, chunks_ = 0;
    ProjectedSplats projected_;
    Buffer<kernel::vec4> planes_;
    Buffer<int> visible_count_;
    Scan scan_;
    SortItems items_;
    RadixSort sort_;
    const SortItems* sorted_ = &items_;
};

}  // namespace trine::splatting
