#include "splatting/render/splat_views.h"

#include <bit>

#include "foundation/rounding.h"
#include "splatting/render/aim.h"
#include "splatting/render/blend_over.h"

TRINE_DECLARE_KERNEL(aim_views, AimArgs)
TRINE_DECLARE_KERNEL(blend_over, BlendOverArgs)
TRINE_DECLARE_KERNEL(blend_over_fine, BlendOverArgs)

namespace trine::splatting {
namespace {

// A slot takes about 100 bytes with its pairs. A GPU needs many views at once to hide its longest lists, and a CPU is
// fastest with what fits its caches.
constexpr std::size_t most_gpu_slots = 1 << 25, most_cpu_slots = 1 << 18;
constexpr std::size_t memory_per_slot = 1024;

/// The size of the fewest equal groups of at most `most`.
int even_share(int count, int most) { return divide_up(count, divide_up(count, most)); }

std::vector<DeviceSplats> upload(Queue& queue, std::span<const StandingSplats> sets) {
    std::vector<DeviceSplats> uploaded;
    for (const StandingSplats& set : sets) uploaded.emplace_back(queue, set.splats);
    return uploaded;
}

std::vector<ShownSplats> show(std::span<const DeviceSplats> sets) {
    std::vector<ShownSplats> shown;
    for (const DeviceSplats& set : sets) shown.push_back(set.shown());
    return shown;
}

SplatViewOptions resolve(SplatViewOptions options, std::span<const ShownSplats> sets, const DeviceInfo& device) {
    if (options.most_views == 0) {
        const std::size_t slots = device.backend == Backend::cpu || device.software
                                      ? most_cpu_slots
                                      : std::min(most_gpu_slots, device.memory_bytes / memory_per_slot);
        options.most_views = std::clamp(int(slots / kernel::CHUNK) / chunks_of(sets), 1, most_bins);
    }
    options.most_views = even_share(options.worlds, options.most_views);
    return options;
}

}  // namespace

SplatViews::SplatViews(Queue& queue, std::span<const StandingSplats> sets, const SplatViewOptions& options)
    : queue_(queue),
      stored_(upload(queue, sets)),
      sets_(show(stored_)),
      options_(resolve(options, sets_, queue.device().info())),
      views_(queue.device(), options.worlds * sets.size()),
      lister_(queue, chunks_of(sets_) * options_.most_views, options.most_pairs) {
    std::vector<float> scales;
    std::vector<int> segments;
    for (int set = 0; set < std::ssize(sets); ++set) {
        scales.push_back(sets[set].scale);
        segments.insert(segments.end(), chunks_of(sets_[set]), options.first_segment + set);
    }
    scales_ = queue.upload(scales);
    chunk_segments_ = queue.upload(segments);
}

void SplatViews::blend(kernel::Stances stances, int camera, const Camera& lens,
                       std::initializer_list<kernel::Film> films) {
    queue_.run(
        "aim views", kernel::aim_views, {divide_up(int(views_.size()), kernel::AIMS_PER_TEAM)},
        {stances, scales_.ptr(), views_.ptr(), {lens.fx, lens.fy}, camera, options_.first_stance, int(sets_.size())});

    const Tiling tiling = tiling_for(lens, count_of(sets_));
    // Keys leave room for views up to a power of two, or a multiple of 16.
    const int most_keyed = int(std::bit_floor(unsigned(most_bins / tiling.bins_in(lens))));
    const int group = even_share(options_.worlds, std::min(options_.most_views, most_keyed));
    for (int first = 0; first < options_.worlds; first += group) {
        const Views views{
            lens, {views_.ptr().at + first * sets_.size()}, std::min(group, options_.worlds - first), tiling};
        const kernel::Listing listing = lister_.list(sets_, views, {});
        const std::size_t pixel = std::size_t(first) * lens.width * lens.height;
        for (const kernel::Film film : films) {
            const kernel::Film own{{film.rgba.at + pixel}, {film.depth.at + pixel}, {film.segments.at + pixel}};
            queue_.run("blend over", tiling.fine ? kernel::blend_over_fine : kernel::blend_over,
                       {listing.bins.count * kernel::TEAMS_PER_BIN}, {listing, own, chunk_segments_.ptr()});
        }
    }
}

}  // namespace trine::splatting
