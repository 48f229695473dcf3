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
    constexpr int instants = 3;
    Subject all;
    for (int instant = 0; instant < (generator && times.first != times.last ? instants : 1); ++instant) {
        generate(std::lerp(times.first, times.last, instant / (instants - 1.0)), some_camera());
        std::ranges::copy(subject_of(target.splats().read(target.queue())), back_inserter(all));
    }
    return all;
}

void SplatSet::rank(std::span<const Camera> views, TimeRange times) {
    // A golden-ratio sequence, from the middle: it spreads evenly for any number of views.
    const auto time_of = [&](std::size_t view) {
        return std::lerp(times.first, times.last, std::fmod(0.5 + std::numbers::phi * double(view), 1));
    };
    thinning_.reset();
    const std::vector<Camera> sample = views.empty() ? views_all_around(subject(times)) : sample_of(views);
    generate(time_of(0), sample.front());
    was_ranked_ = target.size() > 0;
    ranked_generation_ = target.generation();
    Splats splats = target.splats().read(target.queue());
    const std::vector<OpacityHistory> histories = sample_over_time(splats, times, sample.front());

    ContributionMeter meter(target.queue(), int(splats.size()));
    for (std::size_t view = 0; view < sample.size(); ++view) {
        generate(time_of(view), sample[view]);
        if (target.generation() != ranked_generation_) return;
        meter.add_view(target.splats().drawable(), sample[view]);
    }
    thinning_.emplace(target.queue(), rank_splats(splats, meter.contributions(), histories));
}

std::vector<OpacityHistory> SplatSet::sample_over_time(Splats& splats, TimeRange times, const Camera& camera) {
    constexpr float clearly_more = 1.5f;
    constexpr int instants = std::tuple_size_v<OpacityHistory>;
    if (!generator || times.first == times.last) return {};
    Eigen::ArrayXXf opacities(instants, splats.size());
    for (int instant = 0; instant < instants; ++instant) {
        generate(std::lerp(times.first, times.last, instant / (instants - 1.0)), camera);
        if (target.generation() != ranked_generation_) return {};
        const Splats now = target.splats().read(target.queue());
        for_each_index(splats.size(), [&](std::size_t i) {
            opacities(instant, Eigen::Index(i)) = now.opacities[i];
            if (now.opacities[i] <= clearly_more * splats.opacities[i]) return;
            std::tie(splats.means[i], splats.scales[i], splats.rotations[i], splats.opacities[i]) =
                std::tie(now.means[i], now.scales[i], now.rotations[i], now.opacities[i]);
            harmonics_of(splats, i)[0] = harmonics_of(now, i)[0];
        });
    }
    std::vector<OpacityHistory> histories(splats.size());
    for (int i = 0; i < opacities.cols(); ++i) {
        const float highest = std::max(opacities.col(i).maxCoeff(), std::numeric_limits<float>::min());
        for (int instant = 0; instant < instants; ++instant)
            histories[i][instant] = std::uint8_t(255 * (opacities(instant, i) / highest));
    }
    return histories;
}

DrawableSplats SplatSet::filter(const Camera& camera, double fraction, const std::optional<Gaze>& gaze) {
    DrawableSplats splats = target.splats().drawable();
    if (can_thin() && (fraction < 1 || gaze))
        splats = thinning_->apply(splats, target.revision(), fraction, gaze, camera);
    return crop ? cropped(splats, *crop) : splats;
}

DrawableSplats SplatSet::cropped(DrawableSplats splats, const Eigen::AlignedBox3f& box) {
    make_room(target.queue().device(), cropped_, splats.count);
    target.queue().run(
        "crop", kernel::crop_splats, grid_for(splats.count),
        {splats.arrays.spheres, cropped_.ptr(), to_kernel(box.min()), to_kernel(box.max()), splats.count});
    splats.arrays.spheres = cropped_.ptr();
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
    set.target.fill_means(splats);
    std::vector<Camera> own(views.begin(), views.end());
    for (Camera& view : own) view.position = (view.position.cast<double>() - splats.origin).cast<float>();
    set.rank(own, {});
    set.filter({}, fraction, {});
    return set.thinning().read(splats);
}

}  // namespace trine
