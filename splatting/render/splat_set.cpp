#include "splatting/render/splat_set.h"

#include <numbers>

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
    ranked_edition_.reset();
    const std::vector<Camera> sample = views.empty() ? views_all_around(subject(times)) : sample_of(views);
    generate(time_of(0), sample.front());
    const std::uint64_t edition = target.edition();
    const Splats splats = target.splats().read(target.queue());

    Weigher weigher(target.queue(), int(splats.size()));
    for (std::size_t view = 0; view < sample.size(); ++view) {
        generate(time_of(view), sample[view]);
        if (target.edition() != edition) break;
        weigher.add_view(target.splats().shown(), sample[view]);
    }
    if (target.edition() == edition) thinning_.emplace(target.queue(), rank_splats(splats, weigher.contributions()));
    ranked_edition_ = edition;
}

ShownSplats SplatSet::filter(const Camera& camera, double fraction, const std::optional<Gaze>& gaze) {
    if (ranked_edition_ != target.edition()) thinning_.reset();
    ShownSplats splats = target.splats().shown();
    if (thinning_ && (fraction < 1 || gaze))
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
    if (fraction == 1) return splats;

    const std::unique_ptr<Queue> queue = open_queue(device);
    splatting::SplatSet set(*queue);
    set.target.fill(splats);
    set.rank(views, {});
    set.filter({}, fraction, {});
    return set.thinning().read(splats);
}

}  // namespace trine
