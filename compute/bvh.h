// Builds a bounding volume hierarchy (BVH) on the host, by the binned surface area heuristic (Wald 2007).
#pragma once

#include <cfloat>
#include <span>
#include <vector>

#include "compute/kernels/bvh_node.h"

namespace trine {

/// An axis-aligned bounding box. It is empty at first.
struct Aabb {
    kernel::vec3 low{FLT_MAX}, high{-FLT_MAX};

    void extend(const Aabb& other);
    void extend(kernel::vec3 point) { extend({point, point}); }
    [[nodiscard]] kernel::vec3 centre() const { return 0.5f * (low + high); }
    [[nodiscard]] kernel::vec3 sides() const { return high - low; }
};

struct Bvh {
    /// It is not among `nodes`. BVH_DESCEND begins at its link, and bvh_next_leaf at a copy of it in the table.
    kernel::BvhNode root;
    std::vector<kernel::BvhNode> nodes;  ///< breadth first
    std::vector<int> level_starts{0};    ///< of each level in `nodes`, and then their end
    std::vector<int> order;              ///< the primitives' indices, in the order in which the leaves count them
};

struct BvhOptions {
    int leaf_size = 1;  ///< the most primitives in a leaf, up to 7
    /// Added to every link, so that several trees can share one table of nodes and one of primitives.
    int first_node = 0, first_primitive = 0;
};

/// `bounds` has a box for each primitive. The tree is never deeper than kernel::BVH_MAX_DEPTH.
/// Throws InputError if there are more primitives than a link can number.
Bvh build_bvh(std::span<const Aabb> bounds, const BvhOptions& options = {});

}  // namespace trine
