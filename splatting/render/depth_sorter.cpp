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
namespace {

// Splats were fitted to photos with a focal length of about this many pixels, under a filter of LOW_PASS. A picture
// that is k times coarser is to look like such a photo averaged over k x k pixels. So the trained filter shrinks to
// LOW_PASS / k^2, and the average adds (1 - 1 / k^2) / 12, for which the opacity is compensated.
kernel::PixelFilter filter_for(const Camera& lens, const RenderOptions& options, bool antialiased) {
    constexpr float trained_focal = 1000, box_variance = 1.0f / 12;
    const float shrink = options.prefilter ? std::min(lens.fx * lens.fy / (trained_focal * trained_focal), 1.0f) : 1;
    const float trained = shrink * kernel::LOW_PASS;
    return {trained + (1 - shrink) * box_variance, options.antialiased.value_or(antialiased) ? 0 : trained};
}

}  // namespace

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
    make_room(queue.device(), planes_, options.depth ? rects().size() : 1);
    kernel::ProjectArgs args{.footprints = projected_.footprints.ptr(),
                             .planes = planes_.ptr(),
                             .rects = projected_.rects.ptr(),
                             .depth_keys = projected_.depth_keys.ptr(),
                             .chunk_sizes = projected_.chunk_sizes.ptr(),
                             .views = views.table,
                             .lens = intrinsics_of(views.lens),
                             .has_planes = int(options.depth),
                             .view_count = views.count,
                             .set_count = int(sets.size()),
                             .chunks_per_view = chunks_of(sets),
                             .bin_side_bits = std::countr_zero(unsigned(views.tiling.bin_side()))};
    for (const DrawableSplats& set : sets) {
        args.arrays = set.arrays;
        args.count = set.count;
        args.degree = std::min(options.degree, set.degree);
        args.stored_degree = set.degree;
        args.pixel_filter = filter_for(views.lens, options, set.antialiased);
        queue.run("project splats", is_pinhole(views.lens) ? kernel::project_splats : kernel::project_distorted,
                  {chunks_of(set) * divide_up(views.count, kernel::VIEWS_PER_TEAM)}, args);
        const int slots = chunks_of(set) * kernel::CHUNK;
        args.footprints.at += slots;
        args.planes.at += options.depth ? slots : 0;
        args.rects.at += slots;
        args.depth_keys.at += slots;
        args.chunk_sizes.at += chunks_of(set);
        ++args.views.at;
    }
}

}  // namespace trine::splatting
