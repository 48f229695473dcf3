#include "splatting/render/batch_rasteriser.h"

#include <bit>

#include "foundation/rounding.h"
#include "splatting/cameras/lens_model.h"
#include "splatting/render/make_views.h"
#include "splatting/render/output_framebuffer.h"

TRINE_DECLARE_KERNEL(make_views, MakeViewsArgs)
TRINE_DECLARE_KERNEL(blend_over, BlendOverArgs)
TRINE_DECLARE_KERNEL(blend_over_fine, BlendOverArgs)

namespace trine::splatting {
namespace {

// A slot takes about 100 bytes with its pairs. A GPU needs many views at once, to stay busy while the longest bin lists
// finish. A CPU is fastest with what fits its caches.
constexpr std::size_t max_gpu_slots = 1 << 25, max_cpu_slots = 1 << 18;
constexpr std::size_t memory_per_slot = 1024;  // so slots get at most about 1/10 of device memory

/// The size of the fewest equal groups of at most `most`.
int even_share(int count, int most) { return divide_up(count, divide_up(count, most)); }

std::vector<DeviceSplats> upload(Queue& queue, std::span<const ScaledSplats> sets) {
    std::vector<DeviceSplats> uploaded;
    for (const ScaledSplats& set : sets) uploaded.emplace_back(queue, set.splats);
    return uploaded;
}

std::vector<DrawableSplats> drawables_of(std::span<const DeviceSplats> sets) {
    std::vector<DrawableSplats> drawable;
    for (const DeviceSplats& set : sets) drawable.push_back(set.drawable());
    return drawable;
}

BatchOptions with_defaults(BatchOptions options, std::span<const DrawableSplats> sets, const DeviceInfo& device) {
    if (options.max_views == 0) {
        const std::size_t slots = device.backend == Backend::cpu || device.software
                                      ? max_cpu_slots
                                      : std::min(max_gpu_slots, device.memory_bytes / memory_per_slot);
        options.max_views = std::clamp(int(slots / kernel::CHUNK) / chunks_of(sets), 1, max_bins);
    }
    options.max_views = even_share(options.worlds, options.max_views);
    return options;
}

}  // namespace

BatchRasteriser::BatchRasteriser(Queue& queue, std::span<const ScaledSplats> sets, const BatchOptions& options)
    : queue_(queue),
      splats_(upload(queue, sets)),
      sets_(drawables_of(splats_)),
      options_(with_defaults(options, sets_, queue.device().info())),
      views_(queue.device(), options.worlds * sets.size()),
      binner_(queue, chunks_of(sets_) * options_.max_views, options.max_pairs) {
    std::vector<float> scales;
    std::vector<int> chunk_sets;
    for (int set = 0; set < std::ssize(sets); ++set) {
        scales.push_back(sets[set].scale);
        chunk_sets.insert(chunk_sets.end(), chunks_of(sets_[set]), set);
    }
    scales_ = queue.upload(scales);
    looks_ = queue.upload(std::vector(views_.size(), kernel::vec4(1, 1, 1, 1)));
    chunk_sets_ = queue.upload(chunk_sets);
}

void BatchRasteriser::blend(kernel::TransformTable transforms, int camera, const Camera& lens,
                            std::initializer_list<kernel::Framebuffer> framebuffers) {
    queue_.run("make views", kernel::make_views, {divide_up(int(views_.size()), kernel::VIEWS_MADE_PER_TEAM)},
               {transforms,
                scales_.ptr(),
                looks_.ptr(),
                views_.ptr(),
                {lens.fx, lens.fy},
                camera,
                options_.first_transform,
                int(sets_.size())});

    const Tiling tiling = tiling_for(lens, count_of(sets_));
    // bin_key rounds the number of views up to a power of two, or to a multiple of 16.
    const int max_keyed = int(std::bit_floor(unsigned(max_bins / tiling.bins_in(lens))));
    const int group = even_share(options_.worlds, std::min(options_.max_views, max_keyed));
    const int set_mask = int(std::bit_ceil(sets_.size())) - 1;
    for (int first = 0; first < options_.worlds; first += group) {
        const ViewBatch views{
            lens, {views_.ptr().at + first * sets_.size()}, std::min(group, options_.worlds - first), tiling};
        const kernel::BinnedSplats binned = binner_.bin(sets_, views, {.depth = true, .prefilter = true});
        const kernel::RayDepthArgs rays{binner_.planes().ptr(), intrinsics_of(lens)};
        const std::size_t pixel = std::size_t(first) * lens.width * lens.height;
        for (const kernel::Framebuffer framebuffer : framebuffers) {
            const kernel::Framebuffer own{
                {framebuffer.rgba.at + pixel}, {framebuffer.depth.at + pixel}, {framebuffer.segments.at + pixel}};
            queue_.run("blend over", tiling.fine ? kernel::blend_over_fine : kernel::blend_over,
                       {binned.bins.count * kernel::TEAMS_PER_BIN},
                       {binned, rays, own, chunk_sets_.ptr(), set_mask, options_.first_segment});
        }
    }
}

}  // namespace trine::splatting
