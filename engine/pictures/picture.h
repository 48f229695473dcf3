// A rendered frame on the host, and its files. docs/output.md describes them.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "engine/output/overwrite_guard.h"
#include "trine/camera.h"

namespace trine::engine {

struct Picture {
    Camera camera;
    Eigen::Vector3f background = Eigen::Vector3f::Zero();
    std::vector<float> rgba;                          ///< [height, width, 4]; the colour is over the background
    std::vector<float> expected_depth, median_depth;  ///< of splats: [height, width], or empty
    std::vector<float> depth;                         ///< of a model: [height, width], or empty
    std::vector<std::int32_t> segmentation;
};

/// Rows from the top, with 8 bits per channel: round(255 clamp(x)).
struct Pixels {
    int width = 0, height = 0, channels = 0;
    std::vector<std::uint8_t> bytes;
};

Pixels to_rgb(const Picture& picture);
/// Straight (not premultiplied) alpha, with the background removed.
Pixels to_straight_rgba(const Picture& picture);

/// Both write atomically, and any thread may call them.
void write_png(const Pixels& pixels, const std::filesystem::path& path);
void write_depth(const Picture& picture, const std::filesystem::path& path);
/// The files that they write.
extern const OutputType png_output, depth_output;

}  // namespace trine::engine
