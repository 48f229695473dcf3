// Chooses the views from which a capture's depth is fused.
#pragma once

#include "splatting/fusion/brick_grid.h"
#include "trine/camera.h"

namespace trine::splatting {

struct FusionView {
    Camera camera;  ///< square, with its principal point in the middle
    float range;    ///< beyond which its pixels are too coarse to count
};

/// Cube maps from points that are spread through the free space above the ground; and, unless that space is a room,
/// views of the whole from outside. None looks at the ground from below, or at a closed thing from within.
std::vector<FusionView> choose_views(const BrickGrid& grid, const std::vector<float>& coverage,
                                     const Eigen::AlignedBox3f& box, bool has_ground);

}  // namespace trine::splatting
