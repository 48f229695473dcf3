// A splat together with those that it has absorbed: one Gaussian with their moments, weighted by what they contribute.
#pragma once

#include "splatting/budget/cover.h"
#include "trine/splats.h"

namespace trine::splatting {

/// A splat's opacity at evenly spread times, in 255ths of its highest.
using Presence = std::array<std::uint8_t, 9>;

struct Cluster {
    Cluster() = default;
    Cluster(const Splats& splats, std::size_t i, float pixels, const Presence& when);

    /// Grows with their distance, measured in their own sizes, and with their differences in colour and in presence.
    [[nodiscard]] float unlikeness(const Cluster& other) const;
    void absorb(const Cluster& other);
    /// What makes the splat that it began as into the whole.
    [[nodiscard]] kernel::PackedCover cover(const Splats& splats, std::size_t i,
                                            const std::array<float, 2>& ramp) const;

    Eigen::Vector3f mean, colour;
    Eigen::Matrix3f covariance;
    float weight = 0, opacity = 0;
    float mass = 0;  ///< the sum of opacity times area
    Presence presence{};
};

}  // namespace trine::splatting
