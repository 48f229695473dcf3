// Tile binning: every stage of a frame before the blend. bins.h defines the terms.
//
//   project.h        culls the splats, and projects the others to footprints
//   gather_depths.h  compacts the footprints' depths, for a radix sort from front to back
//   count_pairs.h    counts the bins of each footprint's bounding rectangle, for a prefix sum
//   write_pairs.h    writes a pair for each of those bins, for a stable radix sort by bin
//   find_lists.h     finds each bin's range of the sorted pairs
//
// INRIA's rasteriser sorts all its pairs by 64-bit keys of tile and depth. Here the footprints, which are fewer, are
// sorted by depth, and the pairs only by at most 16 bits of bin.
#pragma once

#include "splatting/render/bin_lists.h"

namespace trine::splatting {

/// 2 GiB of pairs. A frame that needs more is still correct, but slower.
inline constexpr std::size_t default_most_pairs = std::size_t{1} << 27;

/// Owns the working memory. The buffer of pairs grows as frames show the need.
class TileBinner {
public:
    /// For frames of up to `max_chunks` chunks, summed over their views. The queue must outlive the binner.
    TileBinner(Queue& queue, int max_chunks, std::size_t max_pairs);

    /// On a GPU, it allocates and waits only for a frame with more bins than any before, or after `finish` has found an
    /// overflow. The CPU checks every frame.
    kernel::BinnedSplats bin(std::span<const DrawableSplats> sets, const ViewBatch& views,
                             const RenderOptions& options);
    /// Waits, and reads back the most pairs that any frame has needed.
    void finish();

    /// The planes of ray_depth.h, after a frame with depth.
    [[nodiscard]] const Buffer<kernel::vec4>& planes() const { return sorter_.planes(); }
    [[nodiscard]] int max_chunks() const { return int(sorter_.rects().size() / kernel::CHUNK); }
    [[nodiscard]] std::uint64_t pairs_needed() const { return pairs_needed_; }
    [[nodiscard]] std::size_t pair_capacity() const { return lists_.capacity(); }

private:
    void reserve_pairs(int bins);

    Queue& queue_;
    std::size_t max_pairs_;
    DepthSorter sorter_;
    BinLists lists_;
    std::uint64_t pairs_needed_ = 0;
    int max_bins_ = 0;  // of any frame so far
};

}  // namespace trine::splatting
