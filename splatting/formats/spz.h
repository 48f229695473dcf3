// Niantic's SPZ: six arrays of bytes, in one gzip stream up to version 3 and in a zstd stream each from version 4.
#pragma once

#include "splatting/arrays.h"

namespace trine::splatting::spz {

struct Header {
    char signature[4];
    std::uint32_t version, count;
    std::uint8_t degree, fractional_bits, flags;
    std::uint8_t streams;  ///< from version 4
};
static_assert(sizeof(Header) == 16);

constexpr std::uint8_t antialiased_flag = 1, extensions_flag = 2;

/// A byte b stands for (b - zero) / steps.
struct ByteScale {
    float zero, steps;

    [[nodiscard]] Eigen::Vector3f decode(const std::uint8_t* bytes) const {
        return (Eigen::Array3f(bytes[0], bytes[1], bytes[2]) - zero) / steps;
    }
    /// Neither rounded nor clipped.
    [[nodiscard]] Eigen::Array3f encode(const Eigen::Vector3f& values) const { return values.array() * steps + zero; }
};

constexpr ByteScale first_harmonics{127.5f, 255 * 0.15f}, higher_harmonics{128, 128}, log_scales{160, 16},
    quaternion_vectors{127.5f, 127.5f};

}  // namespace trine::splatting::spz
