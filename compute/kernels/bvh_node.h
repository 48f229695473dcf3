// The node of a binary bounding volume hierarchy (BVH). compute/bvh.h builds them, and bvh_traversal.h walks them.
//
// Siblings are adjacent in memory. A link says what a node contains: if it is not negative, it is the index of the
// first of two children; otherwise it encodes a leaf, which is a range of primitives.
#ifndef TRINE_COMPUTE_KERNELS_BVH_NODE_H
#define TRINE_COMPUTE_KERNELS_BVH_NODE_H

#include "compute/dialect/types.h"

BEGIN_KERNEL_TYPES
CONST int BVH_MAX_DEPTH = 32;
CONST int BVH_LEAF_BITS = 3;    // that hold a leaf's number of primitives
CONST int BVH_EMPTY_LEAF = ~0;  // the link to no primitives
CONST int BVH_END = -1;         // the skip link that leaves the tree

// An axis-aligned box. It is two uvec4 so that each loads in one instruction under Vulkan.
struct ALIGNED BvhNode {
    uvec4 low;   // the bits of the lower corner; w is the link
    uvec4 high;  // the bits of the upper corner; w is the skip link: the next node, depth first, after this subtree
};
DECLARE_PTR(BvhNode, 16)

HOST_FN int bvh_link(BvhNode node) { return int(node.low.w); }
HOST_FN int bvh_skip(BvhNode node) { return int(node.high.w); }

HOST_FN int bvh_leaf(int first, int count) { return ~(first << BVH_LEAF_BITS | count); }
HOST_FN int bvh_leaf_first(int link) { return ~link >> BVH_LEAF_BITS; }
HOST_FN int bvh_leaf_count(int link) { return ~link & ((1 << BVH_LEAF_BITS) - 1); }
END_KERNEL_TYPES

#ifdef KERNEL_BODY
FN vec3 bvh_corner(uvec4 bits) {
    return vec3(intBitsToFloat(int(bits.x)), intBitsToFloat(int(bits.y)), intBitsToFloat(int(bits.z)));
}

FN uvec4 bvh_pack(vec3 corner, uint w) {
    return uvec4(uint(floatBitsToInt(corner.x)), uint(floatBitsToInt(corner.y)), uint(floatBitsToInt(corner.z)), w);
}

// The same node with another box.
FN BvhNode bvh_refitted(BvhNode node, vec3 low, vec3 high) {
    BvhNode refitted = {bvh_pack(low, node.low.w), bvh_pack(high, node.high.w)};
    return refitted;
}

// The same node with the box around two others.
FN BvhNode bvh_around(BvhNode node, BvhNode a, BvhNode b) {
    return bvh_refitted(node, min(bvh_corner(a.low), bvh_corner(b.low)), max(bvh_corner(a.high), bvh_corner(b.high)));
}
#endif

#endif
