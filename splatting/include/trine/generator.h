// Splats that change with the time or the view. docs/moving-splats.md describes them.
#pragma once

#include <functional>
#include <span>

#include "trine/camera.h"
#include "trine/device.h"

namespace trine {

namespace splatting {
class Target;
}

struct TimeRange {
    double first = 0, last = 1;
};

/// New values, in the units of Splats. What is left empty stays as it is.
struct SplatUpdate {
    std::span<const float> means, scales;  ///< [splat, 3]
    std::span<const float> rotations;      ///< [splat, 4]: (w, x, y, z), of any length
    std::span<const float> opacities;
    std::span<const float> harmonics;  ///< [splat, coefficient, 3]

    /// Whether they are in the memory of the renderer's CUDA device. They are then read in the order of `stream`, and
    /// the host does not wait.
    bool on_device = false;
    CudaStream stream = nullptr;
};

/// A set of splats on a device.
class TRINE_API SplatTarget {
public:
    SplatTarget(const SplatTarget&) = delete;
    SplatTarget& operator=(const SplatTarget&) = delete;

    [[nodiscard]] std::size_t size() const;
    [[nodiscard]] int degree() const;

    /// Replaces the splats with others.
    void fill(const Splats& splats);
    /// Changes the splats. With all five arrays, their number and degree may be new too, which replaces them.
    void update(const SplatUpdate& arrays);

private:
    friend class splatting::Target;
    SplatTarget() = default;
    ~SplatTarget() = default;
};

/// Called before each frame, with the camera in the set's own frame. The splats are as the last call left them.
/// Ranking them for a budget calls it too, with sample views and times in no order. It must not use the renderer.
using SplatGenerator = std::function<void(double time, const Camera& camera, SplatTarget& splats)>;

/// Runs a generator on an empty set, and returns the splats, rounded as a device stores them.
TRINE_API Splats snapshot(const SplatGenerator& generator, double time, const Camera& camera = {},
                          const DeviceChoice& device = {});

}  // namespace trine
