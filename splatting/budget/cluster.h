// A kept splat and the dropped splats that are merged into it, as one Gaussian: moment matching, weighted by their
// contributions.
#pragma once

#include "splatting/budget/merge_delta.h"
#include "trine/splats.h"

namespace trine::splatting {

/// A moving splat's opacity at evenly spaced times, in 255ths of its highest.
using OpacityHistory = std::array<std::uint8_t, 9>;

struct Cluster {
    Cluster() = default;
    Cluster(const Splats& splats, std::size_t i, float pixels, const OpacityHistory& when);

    /// Their squared Mahalanobis distance, plus terms for their differences in colour and in opacity over time.
    [[nodiscard]] float dissimilarity(const Cluster& other) const;
    void merge(const Cluster& other);
    /// The change that turns splat `i`, from which the cluster began, into the whole cluster.
    [[nodiscard]] kernel::PackedMergeDelta delta(const Splats& splats, std::size_t i,
                                                 const std::array<float, 2>& ramp) const;

    Eigen::Vector3f mean, colour;
    Eigen::Matrix3f covariance;
    float weight = 0, opacity = 0;
    float mass = 0;  ///< the sum of opacity times area
    OpacityHistory history{};
};

}  // namespace trine::splatting
