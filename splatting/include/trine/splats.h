// Gaussian splats on the host.
#pragma once

#include <Eigen/Core>
#include <Eigen/Geometry>
#include <vector>

#include "trine/error.h"

namespace trine {

struct Splats {
    static constexpr int highest_degree = 3;

    std::vector<Eigen::Vector3f> means;
    std::vector<Eigen::Vector3f> scales;        ///< standard deviations along a splat's own axes, not logarithms
    std::vector<Eigen::Quaternionf> rotations;  ///< of unit length
    std::vector<float> opacities;               ///< from 0 to 1
    /// Spherical harmonic coefficients, [splat, coefficient], as RGB. At degree 0 the colour is 0.5 + 0.2821 times
    /// that.
    std::vector<Eigen::Vector3f> harmonics;
    int degree = 0;
    bool antialiased = false;  ///< trained with opacity compensation for the screen's low-pass filter
    /// A splat is at `origin` plus its mean. This is zero unless the splats lie so far out, as in UTM coordinates, that
    /// floats alone would move them visibly.
    Eigen::Vector3d origin = Eigen::Vector3d::Zero();

    [[nodiscard]] std::size_t size() const { return means.size(); }
    [[nodiscard]] std::size_t coefficients() const { return std::size_t(degree + 1) * std::size_t(degree + 1); }
};

/// Takes x to position + scale (rotation x).
struct Placement {
    Eigen::Vector3f position = Eigen::Vector3f::Zero();
    Eigen::Quaternionf rotation = Eigen::Quaternionf::Identity();
    float scale = 1;
};

/// The harmonics are rotated too, so the splats look the same to a camera that is moved with them.
TRINE_API void transform(Splats& splats, const Placement& placement);

/// Multiplies x, y and z by `signs`, each 1 or -1. One or three minus signs make a mirror image, and two a half turn.
TRINE_API void flip(Splats& splats, const Eigen::Vector3i& signs);

/// Keeps the splats whose means are in `box` or on its faces.
TRINE_API void crop(Splats& splats, const Eigen::AlignedBox3f& box);

/// Concatenates the parts, at the highest of their degrees. The result is antialiased if most of the splats were.
TRINE_API Splats merge(std::vector<Splats> parts);

}  // namespace trine
