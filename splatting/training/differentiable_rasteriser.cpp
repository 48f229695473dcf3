#include "splatting/training/differentiable_rasteriser.h"

#include "splatting/cameras/lens_model.h"
#include "splatting/render/own_frame.h"
#include "splatting/training/output_backward.h"
#include "splatting/training/output_forward.h"
#include "splatting/training/project_forward.h"

TRINE_DECLARE_KERNEL(project_forward, ProjectForwardArgs)
TRINE_DECLARE_KERNEL(blend_forward, BlendForwardArgs)
TRINE_DECLARE_KERNEL(blend_backward, BlendBackwardArgs)

namespace trine::splatting {
namespace {

/// It is fixed, so that no step waits to count them. A view with more is still right, but slower.
std::size_t pair_capacity(int chunks, std::size_t pixels) {
    constexpr std::size_t pairs_per_splat = 4, pairs_per_pixel = 2;
    return pairs_per_splat * chunks * kernel::CHUNK + pairs_per_pixel * pixels;
}

}  // namespace

kernel::PosedCamera posed_camera(const Camera& camera, float gradient_scale) {
    const auto axis = [&](int i) { return kernel::vec4(to_kernel(camera.rotation.col(i)), camera.position[i]); };
    return {.view = {axis(0), axis(1), axis(2)}, .lens = intrinsics_of(camera), .gradient_scale = gradient_scale};
}

DifferentiableRasteriser::DifferentiableRasteriser(Queue& queue, int chunks, std::size_t max_pixels)
    : queue_(queue),
      sorter_(queue, chunks),
      lists_(queue, sorter_),
      colours_(queue.device(), std::size_t(chunks) * kernel::CHUNK) {
    lists_.reserve(queue.device(), pair_capacity(chunks, max_pixels));
}

// A sorted item is a key and a value, twice over, with about a byte of the sort's own.
std::size_t DifferentiableRasteriser::bytes_for(int chunks, std::size_t max_pixels) {
    constexpr std::size_t word = 4, quad = sizeof(kernel::vec4), sorted_item = 4 * word + 1;
    constexpr std::size_t slot = sizeof(kernel::PackedFootprint) + quad + 3 * word + sorted_item;
    return slot * chunks * kernel::CHUNK + sorted_item * pair_capacity(chunks, max_pixels) +
           sizeof(kernel::BinList) * kernel::LENGTH_BUCKETS * max_bins;
}

void DifferentiableRasteriser::project(const kernel::ParameterSet& set, kernel::Ptr<const kernel::PosedCamera> camera,
                                       kernel::Ptr<int> records) {
    queue_.run("project forward", kernel::project_forward, {set.slots / kernel::CHUNK},
               {.set = set,
                .camera = camera,
                .footprints = projected().footprints.ptr(),
                .colours = colours_.ptr(),
                .rects = projected().rects.ptr(),
                .depth_keys = projected().depth_keys.ptr(),
                .chunk_sizes = projected().chunk_sizes.ptr(),
                .records = records});
}

void DifferentiableRasteriser::blend(const Camera& camera, kernel::Ptr<kernel::vec4> rgba) {
    rgba_ = rgba;
    sorter_.sort(queue_, int(projected().chunk_sizes.size()));
    lists_.count(queue_, sorter_);
    binned_ = lists_.build(queue_, sorter_, {.lens = camera});
    queue_.run("blend forward", kernel::blend_forward, {binned_.bins.count * kernel::TEAMS_PER_BIN},
               {binned_, colours_.ptr(), rgba_});
}

void DifferentiableRasteriser::backward(kernel::Ptr<const kernel::vec4> gradient, kernel::Ptr<kernel::int64> sums) {
    queue_.run("blend backward", kernel::blend_backward, {binned_.bins.count * kernel::TEAMS_PER_BIN},
               {binned_, colours_.ptr(), rgba_, gradient, sums});
}

}  // namespace trine::splatting
