#include "splatting/render/depth_sorter.h"

#include <bit>

#include "foundation/assert.h"
#include "foundation/rounding.h"
#include "splatting/render/gather_depths.h"
#include "splatting/render/project.h"

TRINE_DECLARE_KERNEL(project_splats, ProjectArgs)
TRINE_DECLARE_KERNEL(gather_depths, GatherDepthsArgs)

namespace trine::splatting {

std::size_t count_of(std::span<const DrawableSplats> sets) {
    std::size_t count = 0;
    for (const DrawableSplats& set : sets) count += set.count;
    return count;
}

int chunks_of(const DrawableSplats& set) { return divide_up(set.count, kernel::CHUNK); }

int chunks_of(std::span<const DrawableSplats> sets) {
    std::size_t chunks = 0;
    for (const DrawableSplats& set : sets) chunks += chunks_of(set);
    if (chunks * kernel::CHUNK > RadixSort::max_items) {
        throw input_error("a renderer takes at most {} splats", RadixSort::max_items);
    }
    return std::max(int(chunks), 1);  // kernels run for an empty scene too
}

DepthSorter::DepthSorter(Queue& queue, int max_chunks)
    : footprints_(queue.device(), std::size_t(max_chunks) * kernel::CHUNK),
      rects_(queue.device(), footprints_.size()),
      depth_keys_(queue.device(), footprints_.size()),
      chunk_starts_(queue.device(), max_chunks),
      visible_count_(queue.device(), 1),
      scan_(queue.device()),
      items_{{queue.device(), footprints_.size()}, {queue.device(), footprints_.size()}},
      sort_(queue.device(), {.capacity = footprints_.size()}) {}

void DepthSorter::project_and_sort(Queue& queue, std::span<const DrawableSplats> sets, const ViewBatch& views,
                                   const RenderOptions& options) {
    chunks_per_view_ = chunks_of(sets);
    chunks_ = chunks_per_view_ * views.count;
    TRINE_ASSERT(std::size_t(chunks_) <= chunk_starts_.size());
    project(queue, sets, views, options);
    scan_(queue, chunk_starts_, chunks_);
    queue.run("gather depths", kernel::gather_depths, {chunks_},
              {depth_keys_.ptr(), chunk_starts_.ptr(), scan_.total().ptr(), items_.keys.ptr(), items_.values.ptr(),
               visible_count_.ptr(), chunks_});
    sorted_ = &sort_(queue, items_, visible_count_);
}

// One launch for each set. It leaves each chunk's size in `chunk_starts_`, for the scan to turn into an offset.
void DepthSorter::project(Queue& queue, std::span<const DrawableSplats> sets, const ViewBatch& views,
                          const RenderOptions& options) {
    if (count_of(sets) == 0) queue.zero(chunk_starts_);
    kernel::ProjectArgs args{.footprints = footprints_.ptr(),
                             .rects = rects_.ptr(),
                             .depth_keys = depth_keys_.ptr(),
                             .chunk_sizes = chunk_starts_.ptr(),
                             .views = views.table,
                             .principal = {views.lens.cx, views.lens.cy},
                             .width = views.lens.width,
                             .height = views.lens.height,
                             .near_plane = views.lens.near,
                             .view_count = views.count,
                             .set_count = int(sets.size()),
                             .chunks_per_view = chunks_per_view_,
                             .bin_side_bits = std::countr_zero(unsigned(views.tiling.bin_side()))};
    for (const DrawableSplats& set : sets) {
        args.arrays = set.arrays;
        args.count = set.count;
        args.degree = std::min(options.degree, set.degree);
        args.stored_degree = set.degree;
        args.antialiased = int(options.antialiased.value_or(set.antialiased));
        queue.run("project splats", kernel::project_splats,
                  {chunks_of(set) * divide_up(views.count, kernel::VIEWS_PER_TEAM)}, args);
        const int slots = chunks_of(set) * kernel::CHUNK;
        args.footprints.at += slots;
        args.rects.at += slots;
        args.depth_keys.at += slots;
        args.chunk_sizes.at += chunks_of(set);
        ++args.views.at;
    }
}

}  // namespace trine::splatting
