// The ways of storing a splat's numbers that several formats share.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>

#include "trine/splats.h"

namespace trine::splatting {

constexpr float sh_c0 = 0.28209479177387814f;  // Y0 = 1 / (2 sqrt(pi))

inline Eigen::Vector3f colour_from_harmonic(const Eigen::Vector3f& k0) { return 0.5f + sh_c0 * k0.array(); }
inline Eigen::Vector3f harmonic_from_colour(const Eigen::Vector3f& rgb) { return (rgb.array() - 0.5f) / sh_c0; }

/// From the four bytes of .splat and .ksplat.
inline void set_colour_and_opacity(Splats& splats, std::size_t i, const std::uint8_t* rgba) {
    splats.harmonics[i * splats.coefficients()] =
        harmonic_from_colour(Eigen::Vector3f(rgba[0], rgba[1], rgba[2]) / 255);
    splats.opacities[i] = float(rgba[3]) / 255;
}

inline float sigmoid(float logit) { return 1 / (1 + std::exp(-logit)); }

/// Eigen's exp would not take minus infinity to exactly 0.
inline Eigen::Vector3f scales_from_logs(const Eigen::Vector3f& logs) {
    return {std::exp(logs.x()), std::exp(logs.y()), std::exp(logs.z())};
}

/// Clamped below at `lowest`, since a flat splat has a scale of 0.
inline Eigen::Vector3f logs_of_scales(const Eigen::Vector3f& scales, float lowest) {
    return scales.unaryExpr([=](float scale) { return std::max(std::log(std::abs(scale)), lowest); });
}

inline Eigen::Vector3f three_bytes(const std::uint8_t* bytes) {
    return {float(bytes[0]), float(bytes[1]), float(bytes[2])};
}

/// The lowest `bits` of `word`, as a fraction from 0 to 1.
inline float fraction(std::uint32_t word, int bits) {
    const std::uint32_t most = (1u << bits) - 1;
    return float(word & most) / float(most);
}

/// Rounds a fraction from 0 to 1 to an integer of `bits` bits.
inline std::uint32_t quantise(float share, int bits) {
    return std::uint32_t(std::rint(std::clamp(share, 0.0f, 1.0f) * float((1u << bits) - 1)));
}

inline std::uint8_t nearest_byte(float value) { return std::uint8_t(std::rint(std::clamp(value, 0.0f, 255.0f))); }

/// Normalises in double precision, because a float's square may overflow or underflow.
inline Eigen::Quaternionf unit(const Eigen::Quaternionf& q) { return q.cast<double>().normalized().cast<float>(); }

inline Eigen::Vector4f to_wxyz(const Eigen::Quaternionf& q) { return {q.w(), q.x(), q.y(), q.z()}; }
inline Eigen::Quaternionf from_wxyz(const Eigen::Vector4f& q) { return {q[0], q[1], q[2], q[3]}; }

/// A unit quaternion without its largest component, which is made positive. The rest lie within +-1/sqrt(2).
struct SmallestThree {
    int omitted = 0;
    Eigen::Vector3f rest;  ///< in their order, and times sqrt(2): from -1 to 1

    static SmallestThree pack(const Eigen::Vector4f& q) {
        SmallestThree packed;
        q.cwiseAbs().maxCoeff(&packed.omitted);
        const float factor = std::copysign(std::numbers::sqrt2_v<float>, q[packed.omitted]);
        for (int i = 0; i < 3; ++i) packed.rest[i] = factor * q[i < packed.omitted ? i : i + 1];
        return packed;
    }

    [[nodiscard]] Eigen::Vector4f unpack() const {
        const Eigen::Vector3f three = rest / std::numbers::sqrt2_v<float>;
        Eigen::Vector4f q;
        for (int i = 0; i < 3; ++i) q[i < omitted ? i : i + 1] = three[i];
        q[omitted] = std::sqrt(std::max(0.0f, 1 - three.squaredNorm()));
        return q;
    }
};

}  // namespace trine::splatting
