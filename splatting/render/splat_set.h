// One set of splats on its way to a frame: a generator changes them, and then filters hide or alter some.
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

    /// What it shows in that time. It waits.
    [[nodiscard]] Subject subject(TimeRange times);

    /// Waits. With no views it takes some from all around. Once its splats are replaced, it is drawn whole again.
    void rank(std::span<const Camera> views, TimeRange times);
    [[nodiscard]] bool was_ranked() const { return was_ranked_; }
    [[nodiscard]] bool can_thin() const { return thinning_ && ranked_edition_ == target.edition(); }

    ShownSplats filter(const Camera& camera, double fraction, const std::optional<Gaze>& gaze);
    /// After `filter`, with a fraction below 1.
    [[nodiscard]] const Thinning& thinning() const { return thinning_.value(); }

    Target target;
    SplatGenerator generator;
    Placement placement;
    std::optional<Eigen::AlignedBox3f> crop;  ///< which shows only the splats whose means are in it

private:
    /// Gives each splat the form that it has when it is plainest to see.
    std::vector<Presence> follow(Splats& splats, TimeRange times, const Camera& camera);
    ShownSplats cropped(ShownSplats splats, const Eigen::AlignedBox3f& box);

    std::optional<Thinning> thinning_;
    std::uint64_t ranked_edition_ = 0;
    bool was_ranked_ = false;
    Buffer<kernel::vec4> cropped_;
};

}  // namespace trine::splatting
