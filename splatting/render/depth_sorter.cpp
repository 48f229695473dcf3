#include "splatting/render/depth_sorter.h"

#include <bit>

#include "foundation/assert.h"
#include "foundation/rounding.h"
#include "splatting/cameras/lens_model.h"
#include "splatting/render/gather_depths.h"
#include "splatting/render/project.h"

TRINE_DECLARE_KERNEL(project_splats, ProjectArgs)
TRINE_DECLARE_KERNEL(project_distorted, ProjectArgs)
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
    : projected_{.footprints = {queue.device(), std::size_t(max_chunks) * kernel::CHUNK},
                 .rects = {queue.device(), std::size_t(max_chunks) * kernel::CHUNK},
                 .depth_keys = {queue.device(), std::size_t(max_chunks) * kernel::CHUNK},
                 .chunk_sizes = {queue.device(), std::size_t(max_chunks)}},
      visible_count_(queue.device(), 1),
      scan_(queue.device()),
      items_{{queue.device(), rects().size()}, {queue.device(), rects().size()}},
      sort_(queue.device(), {.capacity = rects().size()}) {}

void DepthSorter::project_and_sort(Queue& queue, std::span<const DrawableSplats> sets, const ViewBatch& views,
                                   const RenderOptions& options) {
    TRINE_ASSERT(std::size_t(chunks_of(sets)) * views.count <= projected_.chunk_sizes.size());
    project(queue, sets, views, options);
    sort(queue, chunks_of(sets), views.count);
}

void DepthSorter::sort(Queue& queue, int chunks_per_view, int views) {
    chunks_per_view_ = chunks_per_view;
    chunks_ = chunks_per_view * views;
    scan_(queue, projected_.chunk_sizes, chunks_);
    queue.run("gather depths", kernel::gather_depths, {chunks_},
              {projected_.depth_keys.ptr(), projected_.chunk_sizes.ptr(), scan_.total().ptr(), items_.keys.ptr(),
               items_.values.ptr(), visible_count_.ptr(), chunks_});
    sorted_ = &sort_(queue, items_, visible_count_);
}

// One launch for each set.
void DepthSorter::project(Queue& queue, std::span<const DrawableSplats> sets, const ViewBatch& views,
                          const RenderOptions& options) {
    if (count_of(sets) == 0) queue.zero(projected_.chunk_sizes);
    kernel::ProjectArgs args{.footprints = projected_.footprints.ptr(),
                             .rects = projected_.rects.ptr(),
                             .depth_keys = projected_.depth_keys.ptr(),
                             .chunk_sizes = projected_.chunk_sizes.ptr(),
                             .views = views.table,
                             .lens = intrinsics_of(views.lens),
                             .view_count = views.count,
                             .set_count = int(sets.size()),
                             .chunks_per_view = chunks_of(sets),
                             .bin_side_bits = std::countr_zero(unsigned(views.tiling.bin_side()))};
    for (const DrawableSplats& set : sets) {
        args.arrays = set.arrays;
        args.count = set.count;
        args.degree = std::min(options.degree, set.degree);
        args.stored_degree = set.degree;
        args.antialiased = int(options.antialiased.value_or(set.antialiased));
        queue.run("project splats", is_pinhole(views.lens) ? kernel::project_splats : kernel::project_distorted,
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
