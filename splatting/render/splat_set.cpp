#include "splatting/render/splat_set.h"

#include <numbers>

#include "splatting/arrays.h"
#include "splatting/budget/limits.h"
#include "splatting/render/crop.h"
#include "splatting/render/own_frame.h"

TRINE_DECLARE_KERNEL(crop_splats, CropArgs)

namespace trine {
namespace splatting {
namespace {

/// For a generator, before any camera is known.
Camera some_camera() { return look_at({0, 0, -1}, Eigen::Vector3f::Zero()); }

}  // namespace

void SplatSet::generate(double time, const Camera& camera) {
    if (generator) generator(time, camera, target);
}

Subject SplatSet::subject(TimeRange times) {
    constexpr int looks = 3;
    Subject all;
    for (int look = 0; look < (generator && times.first != times.last ? looks : 1); ++look) {
        generate(std::lerp(times.first, times.last, look / (looks - 1.0)), some_camera());
        std::ranges::copy(subject_of(target.splats().read(target.queue())), back_inserter(all));
    }
    return all;
}

void SplatSet::rank(std::span<const Camera> views, TimeRange times) {
    // Steps of the golden ratio spread evenly from the middle, whatever their number.
    const auto time_of = [&](std::size_t view) {
        return std::lerp(times.first, times.last, std::fmod(0.5 + std::numbers::phi * double(view), 1));
    };
    thinning_.reset();
    const std::vector<Camera> sample = views.empty() ? views_all_around(subject(times)) : sample_of(views);
    generate(time_of(0), sample.front());
    was_ranked_ = target.size() > 0;
    ranked_edition_ = target.edition();
    Splats splats = target.splats().read(target.queue());
    const std::vector<Presence> presences = follow(splats, times, sample.front());

    Weigher weigher(target.queue(), int(splats.size()));
    for (std::size_t view = 0; view < sample.size(); ++view) {
        generate(time_of(view), sample[view]);
        if (target.edition() != ranked_edition_) return;
        weigher.add_view(target.splats().shown(), sample[view]);
    }
    thinning_.emplace(target.queue(), rank_splats(splats, weigher.contributions(), presences));
}

std::vector<Presence> SplatSet::follow(Splats& splats, TimeRange times, const Camera& camera) {
    constexpr float clearly_more = 1.5f;
    constexpr int looks = std::tuple_size_v<Presence>;
    if (!generator || times.first == times.last) return {};
    Eigen::ArrayXXf opacities(looks, splats.size());
    for (int look = 0; look < looks; ++look) {
        generate(std::lerp(times.first, times.last, look / (looks - 1.0)), camera);
        if (target.edition() != ranked_edition_) return {};
        const Splats now = target.splats().read(target.queue());
        for_each_index(splats.size(), [&](std::size_t i) {
            opacities(look, Eigen::Index(i)) = now.opacities[i];
            if (now.opacities[i] <= clearly_more * splats.opacities[i]) return;
            std::tie(splats.means[i], splats.scales[i], splats.rotations[i], splats.opacities[i]) =
                std::tie(now.means[i], now.scales[i], now.rotations[i], now.opacities[i]);
            harmonics_of(splats, i)[0] = harmonics_of(now, i)[0];
        });
    }
    std::vector<Presence> presences(splats.size());
    for (int i = 0; i < opacities.cols(); ++i) {
        const float highest = std::max(opacities.col(i).maxCoeff(), std::numeric_limits<float>::min());
        for (int look = 0; look < looks; ++look)
            presences[i][look] = std::uint8_t(255 * (opacities(look, i) / highest));
    }
    return presences;
}

ShownSplats SplatSet::filter(const Camera& camera, double fraction, const std::optional<Gaze>& gaze) {
    ShownSplats splats = target.splats().shown();
    if (can_thin() && (fraction < 1 || gaze))
        splats = thinning_->apply(splats, target.revision(), fraction, gaze, camera);
    return crop ? cropped(splats, *crop) : splats;
}

ShownSplats SplatSet::cropped(ShownSplats splats, const Eigen::AlignedBox3f& box) {
    make_room(target.queue().device(), cropped_, splats.count);
    target.queue().run(
        "crop", kernel::crop_splats, grid_for(splats.count),
        {splats.stored.spheres, cropped_.ptr(), to_kernel(box.min()), to_kernel(box.max()), splats.count});
    splats.stored.spheres = cropped_.ptr();
    return splats;
}

}  // namespace splatting

Splats thin(const Splats& splats, const Budget& budget, std::span<const Camera> views, const DeviceChoice& device) {
    splatting::check(budget);
    if (budget.seconds) throw input_error("only a renderer's budget can be a time; give a share or a count");
    const double fraction = splatting::fraction_of(budget, splats.size());
    if (fraction == 1 || splats.size() == 0) return splats;

    const std::unique_ptr<Queue> queue = open_queue(device);
    splatting::SplatSet set(*queue);
    set.target.fill(splats);
    set.rank(views, {});
    set.filter({}, fraction, {});
    return set.thinning().read(splats);
}

}  // namespace trine
