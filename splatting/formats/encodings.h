// The ways of storing a splat's numbers that several formats share.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>

#include "trine/splats.h"

namespace trine::splatting {

constexpr float first_harmonic = 0.28209479177387814f;  // Y0 = 1 / (2 sqrt(pi))

inline Eigen::Vector3f colour_from_harmonic(const Eigen::Vector3f& k0) { return 0.5f + first_harmonic * k0.array(); }
inline Eigen::Vector3f harmonic_from_colour(const Eigen::Vector3f& rgb) {
    return (rgb.array() - 0.5f) / first_harmonic;
}

inline float sigmoid(float logit) { return 1 / (1 + std::exp(-logit)); }

/// Eigen's own would not take minus infinity to exactly 0.
inline Eigen::Vector3f scales_from_logs(const Eigen::Vector3f& logs) {
    return {std::exp(logs.x()), std::exp(logs.y()), std::exp(logs.z())};
}

inline Eigen::Vector3f three_bytes(const std::uint8_t* bytes) {
    return {float(bytes[0]), float(bytes[1]), float(bytes[2])};
}

/// The lowest `bits` of `word`, as a fraction from 0 to 1.
inline float fraction(std::uint32_t word, int bits) {
    const std::uint32_t most = (1u << bits) - 1;
    return float(word & most) / float(most);
}

inline Eigen::Quaternionf from_wxyz(const Eigen::Vector4f& q) { return {q[0], q[1], q[2], q[3]}; }

/// A unit quaternion without its largest component, which is made positive. The rest lie within +-1/sqrt(2).
struct SmallestThree {
    int omitted = 0;
    Eigen::Vector3f rest;  ///< in their order, and times sqrt(2): from -1 to 1

    [[nodiscard]] Eigen::Vector4f unpack() const {
        const Eigen::Vector3f three = rest / std::numbers::sqrt2_v<float>;
        Eigen::Vector4f q;
        for (int i = 0; i < 3; ++i) q[i < omitted ? i : i + 1] = three[i];
        q[omitted] = std::sqrt(std::max(0.0f, 1 - three.squaredNorm()));
        return q;
    }
};

}  // namespace trine::splatting
