#include "splatting/render/depth_order.h"

#include "splatting/render/gather_depths.h"
#include "splatting/render/project.h"

TRINE_DECLARE_KERNEL(project_splats, ProjectArgs)
TRINE_DECLARE_KERNEL(gather_depths, GatherDepthsArgs)

namespace trine::splatting {

int chunks_of(const DeviceSplats& set) { return (set.size() + kernel::CHUNK - 1) / kernel::CHUNK; }

int chunks_of(std::span<const DeviceSplats> sets) {
    std::size_t chunks = 0;
    for (const DeviceSplats& set : sets) chunks += chunks_of(set);
    if (chunks * kernel::CHUNK > RadixSort::most_items) {
        throw input_error("a renderer takes at most {} splats", RadixSort::most_items);
    }
    return std::max(int(chunks), 1);  // kernels run for an empty scene too
}

DepthOrder::DepthOrder(Queue& queue, std::span<const DeviceSplats> sets, int most_views)
    : chunks_per_view_(chunks_of(sets)),
      chunks_(chunks_per_view_ * most_views),
      footprints_(queue.device(), std::size_t(chunks_) * kernel::CHUNK),
      boxes_(queue.device(), footprints_.size()),
      depths_(queue.device(), footprints_.size()),
      chunk_starts_(queue.device(), chunks_),
      seen_(queue.device(), 1),
      scan_(queue.device()),
      items_{{queue.device(), footprints_.size()}, {queue.device(), footprints_.size()}},
      sort_(queue.device(), {.capacity = footprints_.size()}) {
    queue.zero(chunk_starts_);
}

void DepthOrder::find(Queue& queue, std::span<const DeviceSplats> sets, const Views& views,
                      const RenderOptions& options) {
    chunks_ = chunks_per_view_ * views.count;
    kernel::ProjectArgs args{.footprints = footprints_.ptr(),
                             .boxes = boxes_.ptr(),
                             .depths = depths_.ptr(),
                             .chunk_sizes = chunk_starts_.ptr(),
                             .views = views.table,
                             .principal = {views.lens.cx, views.lens.cy},
                             .width = views.lens.width,
                             .height = views.lens.height,
                             .near_limit = views.lens.near,
                             .view_count = views.count,
                             .set_count = int(sets.size()),
                             .chunks_per_view = chunks_per_view_};
    for (const DeviceSplats& set : sets) {
        args.spheres = set.spheres.ptr();
        args.shapes = set.shapes.ptr();
        args.harmonics = set.harmonics.ptr();
        args.count = set.size();
        args.degree = std::min(options.degree, set.degree);
        args.stored_degree = set.degree;
        args.antialiased = int(options.antialiased.value_or(set.antialiased));
        queue.run("project splats", kernel::project_splats, {chunks_of(set) * views.count}, args);
        args.first_chunk += chunks_of(set);
        ++args.views.at;
    }
    scan_(queue, chunk_starts_, chunks_);
    queue.run("gather depths", kernel::gather_depths, {chunks_},
              {depths_.ptr(), chunk_starts_.ptr(), scan_.total().ptr(), items_.keys.ptr(), items_.values.ptr(),
               seen_.ptr(), chunks_});
    sorted_ = &sort_(queue, items_, seen_);
}

}  // namespace trine::splatting
