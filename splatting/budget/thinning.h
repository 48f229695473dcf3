// Applies a budget and a gaze to a ranked set, in a copy of its splats.
#pragma once

#include "splatting/budget/ranking.h"
#include "trine/budget.h"

namespace trine::splatting {

/// A unit vector, in the frame in which the camera's pose is given.
Eigen::Vector3f direction_of(const Gaze& gaze, const Camera& camera);

/// How many splats a fraction keeps: at least one, if there are any.
inline int kept_of(double fraction, int splats) {
    return std::min(std::max(int(std::lround(fraction * splats)), 1), splats);
}

class Thinning {
public:
    Thinning(Queue& queue, const Ranking& ranking);

    /// The camera is in the splats' own frame. Without a gaze, a repeated `revision` and fraction launch nothing.
    DrawableSplats apply(DrawableSplats splats, std::uint64_t revision, double fraction,
                         const std::optional<Gaze>& gaze, const Camera& camera);
    /// The kept ones of `splats`, as the latest `apply` left them. That must have had no gaze.
    [[nodiscard]] Splats read(Splats splats) const;

private:
    struct Launch {
        std::uint64_t revision = 0;
        int kept = 0;
        bool has_gaze = false;

        bool operator==(const Launch&) const = default;
    };

    Queue& queue_;
    Buffer<int> ranks_;
    Buffer<kernel::PackedMergeDelta> deltas_;
    Buffer<float> far_sizes_;
    DeviceSplats thinned_;  // without the higher harmonics, which stay as they are
    Launch latest_;
};

}  // namespace trine::splatting
