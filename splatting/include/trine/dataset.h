// Photographs with their cameras, from which splats are trained. docs/training-splats.md lists the layouts.
#pragma once

#include <cstdint>

#include "trine/camera.h"

namespace trine {

struct Photo {
    /// A pixel that training leaves out, such as one that a mask covers. Any other transparent pixel must be 0.
    static constexpr std::uint32_t ignored = 0x00ff00ff;

    Camera camera;
    /// [camera.height, camera.width], from the top row. The bytes are red, green, blue and alpha, from the lowest.
    std::vector<std::uint32_t> pixels;
};

struct SparsePoint {
    Eigen::Vector3f position;
    Eigen::Vector3f colour;  ///< from 0 to 1
};

struct Dataset {
    std::vector<Photo> photos;
    std::vector<SparsePoint> points;  ///< where training starts; there need be none
    std::vector<std::string> notes;   ///< what was left out or resized, such as a listed photo that is missing
};

struct DatasetOptions {
    static constexpr int default_longest_side = 1600;

    /// Of the photos' resolution, up to 1. By default, only photos with a side over `default_longest_side` are reduced.
    std::optional<float> scale;
};

/// Reads a COLMAP model or a transforms.json, or finds one in a folder, with its photos, masks and points. The photos
/// are in the order of their names. Throws InputError, with the file and the cause.
TRINE_API Dataset load_dataset(const std::filesystem::path& path, const DatasetOptions& options = {});

}  // namespace trine
