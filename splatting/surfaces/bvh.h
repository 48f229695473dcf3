// Builds bounding volume hierarchies, by the surface area heuristic over bins (Wald 2007).
#pragma once

#include <Eigen/Geometry>
#include <span>
#include <vector>

#include "splatting/surfaces/tables.h"

namespace trine::splatting {

struct Bvh {
    int root = kernel::EMPTY_LINK;
    std::vector<kernel::BvhBox> boxes;  ///< one level after another
    std::vector<int> level_starts{0};   ///< with the end of the last
    std::vector<int> order;             ///< the items, as the leaves count them
};

struct BvhOptions {
    int leaf_size = 1;
    int first_box = 0, first_item = 0;  ///< where links begin to count
};

/// It is never deeper than kernel::DEEPEST.
Bvh build_bvh(std::span<const Eigen::AlignedBox3f> items, const BvhOptions& options);

}  // namespace trine::splatting
