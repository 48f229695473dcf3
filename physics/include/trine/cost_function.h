// A planner's cost that the caller computes.
#pragma once

#include <functional>
#include <memory>

#include "trine/device.h"
#include "trine/queries.h"

namespace trine {

namespace detail {
struct TrajectoryArrays;
}

/// The rollouts of one iteration. Rollout r is of model r % models. Copies share the arrays, and keep them alive.
struct TRINE_API Trajectories {
    int count = 0, steps = 0;
    double time = 0, timestep = 0;  ///< s: step k begins at time + k timestep
    DeviceChoice device;

    // Each is [rollout, step, n]. It is copied to the host when it is first asked for there. Vulkan's memory cannot be
    // shared, so there Location::device throws InputError.
    /// qpos, qvel and act, after each step.
    [[nodiscard]] std::span<const float> states(Location location = Location::host) const;
    [[nodiscard]] std::span<const float> ctrl(Location location = Location::host) const;
    /// As each step begins.
    [[nodiscard]] std::span<const float> sensors(Location location = Location::host) const;

    std::shared_ptr<detail::TrajectoryArrays> arrays;
};

/// Fills `costs`, which is on the host, with one for each rollout. A cost that is not finite gets no weight.
using CostFunction = std::function<void(const Trajectories& rollouts, std::span<float> costs)>;

}  // namespace trine
