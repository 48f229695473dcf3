// glTF's KHR_gaussian_splatting: what its reader and its writer share.
#pragma once

#include <Eigen/Core>
#include <cmath>

#include "splatting/formats/bytes.h"

namespace trine::splatting::gltf {

constexpr const char* extension = "KHR_gaussian_splatting";

/// glTF has y up and a PLY has y down, a half turn about z away.
inline Eigen::Vector3i frame_signs() { return {-1, -1, 1}; }

constexpr int points_mode = 0;
enum ComponentType { int8 = 5120, uint8 = 5121, int16 = 5122, uint16 = 5123, uint32 = 5125, float32 = 5126 };

inline std::string accessor_type(int width) { return width == 1 ? "SCALAR" : fmt::format("VEC{}", width); }

/// The name of the attribute that holds SH coefficient `n`, without its prefix.
inline std::string harmonic_name(std::size_t n) {
    const auto band = std::size_t(std::sqrt(double(n)));
    return fmt::format("SH_DEGREE_{}_COEF_{}", band, n - band * band);
}

/// A .glb is this header, a chunk of JSON, and perhaps a chunk that is the first buffer.
struct BinaryHeader {
    std::uint32_t signature, version, size;
};
struct ChunkHeader {
    std::uint32_t size, type;
};
constexpr std::uint32_t binary_signature = 0x46546C67, json_chunk = 0x4E4F534A, buffer_chunk = 0x004E4942;

/// sRGB is a line near black, and then a power (IEC 61966-2-1).
constexpr float srgb_knee = 0.0031308f, srgb_slope = 12.92f, srgb_offset = 0.055f, srgb_power = 2.4f;

}  // namespace trine::splatting::gltf
