// The filter that applies a budget and a gaze to a ranked set.
#pragma once

#include "splatting/budget/ranking.h"
#include "trine/budget.h"

namespace trine::splatting {

/// Of unit length, in the frame that the camera stands in.
Eigen::Vector3f direction_of(const Gaze& gaze, const Camera& camera);

/// A set is never lost altogether.
inline int kept_of(double fraction, int splats) {
    return std::min(std::max(int(std::lround(fraction * splats)), 1), splats);
}

class Thinning {
public:
    Thinning(Queue& queue, const Ranking& ranking);

    /// The camera is in the splats' own frame. Splats of one `revision` are not thinned twice in the same way.
    ShownSplats apply(ShownSplats splats, std::uint64_t revision, double fraction, const std::optional<Gaze>& gaze,
                      const Camera& camera);
    /// What the latest `apply`, without a gaze, made of these splats.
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
    Buffer<kernel::PackedCover> covers_;
    Buffer<float> far_sizes_;
    DeviceSplats thinned_;  // without the higher harmonics, which stay as they are
    Launch latest_;
};

}  // namespace trine::splatting
