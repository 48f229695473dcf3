// Level of detail: drawing fewer splats, into which the others are merged. docs/budgets.md describes how.
#pragma once

#include <span>

#include "trine/camera.h"
#include "trine/device.h"

namespace trine {

/// The tightest of these limits holds.
struct Budget {
    double fraction = 1;
    std::optional<std::size_t> count;  ///< of all sets together
    std::optional<double> seconds;     ///< that a frame should take
};

/// For foveated rendering.
struct Gaze {
    Eigen::Vector2f point{0.5f, 0.5f};  ///< as fractions of the width and height, from the top left
    float radius = 5;                   ///< degrees around it within which the gaze changes nothing
};

/// The splats that a budget draws, in their own order. They are ranked in `views`, or else from all around.
/// The budget must not be in seconds.
TRINE_API Splats thin(const Splats& splats, const Budget& budget, std::span<const Camera> views = {},
                      const DeviceChoice& device = {});

}  // namespace trine
