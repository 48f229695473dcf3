// One set of splats before binning: a generator may change them, and then a budget and a crop box hide or alter some.
#pragma once

#include "splatting/budget/thinning.h"
#include "splatting/cameras/subject.h"
#include "splatting/generators/target.h"

namespace trine::splatting {

/// Cameras are in the set's own frame.
class SplatSet {
public:
    explicit SplatSet(Queue& queue) : target(queue) {}

    void generate(double time, const Camera& camera);

    /// A sample of what the set shows within those times. It waits.
    [[nodiscard]] Subject subject(TimeRange times);

    /// Ranks the splats by importance, for budgets, and waits. If `views` is empty, it uses views from all around the
    /// set. Replacing the splats voids the ranking.
    void rank(std::span<const Camera> views, TimeRange times);
    [[nodiscard]] bool was_ranked() const { return was_ranked_; }
    [[nodiscard]] bool can_thin() const { return thinning_ && ranked_generation_ == target.generation(); }

    DrawableSplats filter(const Camera& camera, double fraction, const std::optional<Gaze>& gaze);
    /// Valid after `filter` with a fraction below 1.
    [[nodiscard]] const Thinning& thinning() const { return thinning_.value(); }

    Target target;
    SplatGenerator generator;
    Eigen::Vector3d origin = Eigen::Vector3d::Zero();  ///< of the splats that it was made from
    Placement placement;                               ///< of their means
    std::optional<Eigen::AlignedBox3f> crop;           ///< hides the splats whose means are outside it

private:
    /// Samples moving splats over time, and returns their opacities at the sampled times. A sample replaces a splat's
    /// Gaussian in `splats` whenever it is over 1.5 times as opaque.
    std::vector<OpacityHistory> sample_over_time(Splats& splats, TimeRange times, const Camera& camera);
    DrawableSplats cropped(DrawableSplats splats, const Eigen::AlignedBox3f& box);

    std::optional<Thinning> thinning_;
    std::uint64_t ranked_generation_ = 0;
    bool was_ranked_ = false;
    Buffer<kernel::vec4> cropped_;
};

}  // namespace trine::splatting
