// The solid surface of a capture. docs/captures.md describes the method.
#pragma once

#include <array>

#include "trine/device.h"
#include "trine/splats.h"

namespace trine {

struct ColliderMesh {
    std::vector<Eigen::Vector3f> vertices;
    std::vector<std::array<int, 3>> triangles;  ///< anticlockwise, as seen from free space
};

struct ColliderOptions {
    /// The side of a voxel, in metres. By default it is 2 cm; or less for a small capture, and more for a large one.
    std::optional<float> voxel;
    /// Whether the capture is a place, or stands in one, with z up. If not, it is an object that is seen from all
    /// sides.
    bool has_ground = true;
    DeviceChoice device;
};

/// Fuses the splats' depth from many views into a signed distance field, and returns its surface. The splats are in
/// metres, and the vertices count from their `origin`. Throws InputError if they show no surface.
TRINE_API ColliderMesh make_collider(const Splats& splats, const ColliderOptions& options = {});

}  // namespace trine
