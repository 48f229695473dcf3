#include "splatting/render/depth_order.h"

#include "splatting/render/gather_depths.h"
#include "splatting/render/project.h"

TRINE_DECLARE_KERNEL(project_splats, ProjectArgs)
TRINE_DECLARE_KERNEL(gather_depths, GatherDepthsArgs)

namespace trine::splatting {
namespace {

int chunks_of(const PlacedSplats& set) { return (set.splats.size() + kernel::CHUNK - 1) / kernel::CHUNK; }

int chunks_of(std::span<const PlacedSplats> sets) {
    std::size_t chunks = 0;
    for (const PlacedSplats& set : sets) chunks += chunks_of(set);
    if (chunks * kernel::CHUNK > RadixSort::most_items) {
        throw input_error("a renderer takes at most {} splats", RadixSort::most_items);
    }
    return std::max(int(chunks), 1);  // kernels run for an empty scene too
}

kernel::vec3 to_kernel(const Eigen::Vector3d& v) { return {float(v.x()), float(v.y()), float(v.z())}; }

/// Moves the camera into the set's frame, where depths stay those of the world.
void aim(kernel::ProjectArgs& args, const Camera& camera, const Placement& placement) {
    const Eigen::Matrix3d to_set = placement.rotation.cast<double>().normalized().toRotationMatrix().transpose();
    const Eigen::Matrix3d axes = placement.scale * to_set * camera.rotation.cast<double>();
    args.eye = to_kernel(to_set * (camera.position - placement.position).cast<double>() / placement.scale);
    args.right = to_kernel(camera.fx * axes.col(0));
    args.down = to_kernel(camera.fy * axes.col(1));
    args.forward = to_kernel(axes.col(2));
}

}  // namespace

DepthOrder::DepthOrder(Queue& queue, std::span<const PlacedSplats> sets)
    : chunks_(chunks_of(sets)),
      footprints_(queue.device(), std::size_t(chunks_) * kernel::CHUNK),
      boxes_(queue.device(), footprints_.size()),
      depths_(queue.device(), footprints_.size()),
      chunk_starts_(queue.device(), chunks_),
      chunk_count_(queue.upload(std::vector{chunks_})),
      seen_(queue.device(), 1),
      scan_(queue.device()),
      items_{{queue.device(), footprints_.size()}, {queue.device(), footprints_.size()}},
      sort_(queue.device(), {.capacity = footprints_.size()}) {
    queue.zero(chunk_starts_);
}

void DepthOrder::find(Queue& queue, std::span<const PlacedSplats> sets, const Camera& camera,
                      const RenderOptions& options) {
    kernel::ProjectArgs args{.footprints = footprints_.ptr(),
                             .boxes = boxes_.ptr(),
                             .depths = depths_.ptr(),
                             .chunk_sizes = chunk_starts_.ptr(),
                             .principal = {camera.cx, camera.cy},
                             .width = camera.width,
                             .height = camera.height,
                             .near_limit = camera.near};
    for (const PlacedSplats& set : sets) {
        aim(args, camera, set.placement);
        args.spheres = set.splats.spheres.ptr();
        args.shapes = set.splats.shapes.ptr();
        args.harmonics = set.splats.harmonics.ptr();
        args.count = set.splats.size();
        args.degree = std::min(options.degree, set.splats.degree);
        args.stored_degree = set.splats.degree;
        args.antialiased = int(options.antialiased.value_or(set.splats.antialiased));
        queue.run("project splats", kernel::project_splats, {chunks_of(set)}, args);
        args.first_chunk += chunks_of(set);
    }
    scan_(queue, chunk_starts_, chunk_count_);
    queue.run("gather depths", kernel::gather_depths, {chunks_},
              {depths_.ptr(), chunk_starts_.ptr(), scan_.total().ptr(), items_.keys.ptr(), items_.values.ptr(),
               seen_.ptr(), chunks_});
    sorted_ = &sort_(queue, items_, seen_);
}

}  // namespace trine::splatting
