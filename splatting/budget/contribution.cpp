#include "splatting/budget/contribution.h"

#include "compute/dialect/half.h"
#include "splatting/budget/output_contributions.h"
#include "splatting/cameras/orbit.h"
#include "splatting/checks.h"
#include "splatting/render/own_frame.h"

TRINE_DECLARE_KERNEL(blend_contributions, ContributionArgs)

namespace trine::splatting {
namespace {

constexpr double max_pixels = 1 << 23;  // so that a splat that fills the view has a weight of 31 bits
constexpr std::size_t max_views = 64;

/// SH blocks that give each splat its index within its chunk as a colour.
std::vector<kernel::uvec4> index_colours(int count) {
    const auto harmonic = [](int digit) { return (float(digit) - 0.5f) / kernel::SH_C0; };
    std::vector<kernel::uvec4> sh_first(count);
    for (int i = 0; i < count; ++i) {
        const auto [high, low] = std::div(i % kernel::CHUNK, kernel::INDEX_RADIX);
        sh_first[i] = {kernel::packHalf2x16({harmonic(low), harmonic(high)}), 0, 0, 0};
    }
    return sh_first;
}

void limit_pixels(Camera& camera) {
    const auto scale = float(std::sqrt(max_pixels / (double(camera.width) * camera.height)));
    if (scale >= 1) return;
    for (int* side : {&camera.width, &camera.height}) *side = int(scale * float(*side));
    for (float* length : {&camera.fx, &camera.fy, &camera.cx, &camera.cy}) *length *= scale;
}

}  // namespace

ContributionMeter::ContributionMeter(Queue& queue, int count)
    : queue_(queue),
      binner_(queue, count / kernel::CHUNK + 1, default_most_pairs),
      index_colours_(queue.upload(index_colours(count))),
      view_(queue.device(), 1),
      weights_(queue.device(), count),
      tiles_(queue.device(), count),
      sums_{std::vector<float>(count), std::vector<float>(count)} {}

void ContributionMeter::add_view(DrawableSplats splats, Camera camera) {
    check(camera);
    limit_pixels(camera);
    splats.arrays.sh_first = index_colours_.ptr();
    splats.degree = 0;
    queue_.upload(view_, std::array{view_of(camera)});
    queue_.zero(weights_);
    queue_.zero(tiles_);
    const kernel::BinnedSplats binned = binner_.bin({&splats, 1}, {camera, view_.ptr()}, {});
    queue_.run("blend contributions", kernel::blend_contributions, {binned.bins.count * kernel::TEAMS_PER_BIN},
               {binned, weights_.ptr(), tiles_.ptr()});
    binner_.finish();

    const std::vector<std::uint32_t> weights = queue_.download(weights_), tiles = queue_.download(tiles_);
    for (std::size_t i = 0; i < weights.size(); ++i) {
        sums_.pixels[i] += float(weights[i]) / kernel::WEIGHT_UNITS;
        sums_.tiles[i] += float(tiles[i]);
    }
    ++views_;
}

Contributions ContributionMeter::contributions() const {
    Contributions means = sums_;
    for (float& pixels : means.pixels) pixels /= float(views_);
    for (float& tiles : means.tiles) tiles /= float(views_);
    return means;
}

std::vector<Camera> views_all_around(const Subject& subject) {
    constexpr int frames = 6, side = 800;
    constexpr double stagger = 17;  // degrees, so that no two orbits share a view
    std::vector<Camera> views;
    for (int way = 0; way < 6; ++way) {
        const Eigen::Vector3f up = (way % 2 == 0 ? 1.0f : -1.0f) * Eigen::Vector3f::Unit(way / 2);
        const OrbitOptions options{.frames = frames, .view = {.width = side, .height = side, .up = up}};
        std::ranges::copy(orbit_around(subject, options, stagger * way).cameras, back_inserter(views));
    }
    return views;
}

std::vector<Camera> sample_of(std::span<const Camera> views) {
    std::vector<Camera> sample(std::min(views.size(), max_views));
    for (std::size_t i = 0; i < sample.size(); ++i) sample[i] = views[i * views.size() / sample.size()];
    return sample;
}

}  // namespace trine::splatting
