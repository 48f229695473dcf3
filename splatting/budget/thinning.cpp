#include "splatting/budget/thinning.h"

#include <numbers>

#include "foundation/assert.h"
#include "foundation/rounding.h"
#include "splatting/arrays.h"
#include "splatting/budget/thin_splats.h"
#include "splatting/cameras/lens_model.h"
#include "splatting/render/own_frame.h"

TRINE_DECLARE_KERNEL(thin_splats, ThinArgs)

namespace trine::splatting {
namespace {

/// The fovea's radius in radians, with a margin for the low-pass filter, which widens every footprint.
float fovea_of(const Gaze& gaze, const Camera& camera) {
    constexpr float blurred_pixels = 2;
    return gaze.radius * std::numbers::pi_v<float> / 180 + blurred_pixels / std::min(camera.fx, camera.fy);
}

}  // namespace

Eigen::Vector3f direction_of(const Gaze& gaze, const Camera& camera) {
    const Eigen::Vector2f pixel = gaze.point.cwiseProduct(Eigen::Vector2f(camera.width, camera.height));
    return (camera.rotation * ray_through(intrinsics_of(camera), pixel)).stableNormalized();
}

Thinning::Thinning(Queue& queue, const Ranking& ranking)
    : queue_(queue),
      ranks_(queue.upload(ranking.ranks)),
      deltas_(queue.upload(ranking.deltas)),
      far_sizes_(queue.device(), ranks_.size()),
      thinned_(queue) {
    thinned_.resize(queue, ranks_.size(), 0);
}

DrawableSplats Thinning::apply(DrawableSplats splats, std::uint64_t revision, double fraction,
                               const std::optional<Gaze>& gaze, const Camera& camera) {
    TRINE_ASSERT(std::size_t(splats.count) == ranks_.size());
    const int kept = kept_of(fraction, splats.count);
    const Launch launch{revision, kept, gaze.has_value()};
    if (gaze || launch != latest_) {
        queue_.run("thin", kernel::thin_splats, {divide_up(splats.count, kernel::THINNED_PER_TEAM)},
                   {.from = splats.arrays,
                    .to = thinned_.writable(),
                    .ranks = ranks_.ptr(),
                    .deltas = deltas_.ptr(),
                    .far_sizes = far_sizes_.ptr(),
                    .eye = to_kernel(camera.position),
                    .gaze = to_kernel(gaze ? direction_of(*gaze, camera) : Eigen::Vector3f::UnitZ()),
                    .fovea = gaze ? fovea_of(*gaze, camera) : -1,
                    .count = splats.count,
                    .kept = kept,
                    .continues = int(launch == latest_)});
    }
    latest_ = launch;
    const kernel::PackedSplats copy = thinned_.drawable().arrays;
    splats.arrays = {copy.spheres, copy.shapes, copy.sh_first, splats.arrays.sh_rest};
    return splats;
}

Splats Thinning::read(Splats splats) const {
    constexpr float finest_share = 1e-4f;  // of a splat's size, below which a half loses a scale
    const Splats thinned = thinned_.read(queue_);
    for_each_index(splats.size(), [&](std::size_t i) {
        if (thinned.opacities[i] == 0) return;
        const Eigen::Array3f scales = thinned.scales[i];
        const float finest = finest_share * scales.maxCoeff();
        splats.scales[i] = (scales < finest).select(splats.scales[i].array().min(finest), scales);
        splats.means[i] = thinned.means[i];
        splats.rotations[i] = thinned.rotations[i];
        splats.opacities[i] = thinned.opacities[i];
        harmonics_of(splats, i)[0] = thinned.harmonics[i];
    });
    const std::vector<int> ranks = queue_.download(ranks_);
    keep_if(splats, [&](std::size_t i) { return ranks[i] < latest_.kept; });
    return splats;
}

}  // namespace trine::splatting
