// Ray traversal of a BVH, for a kernel's body. It finds the leaves whose boxes a ray enters between t_min and t_max.
// The caller tests their primitives, and lowers t_max as it finds hits. The leaves can come in two orders:
//
//   BVH_DESCEND    nearest first, which visits the fewest nodes, and needs a stack of BVH_MAX_DEPTH links
//   bvh_next_leaf  in the tree's own order, by skip links. Its whole state is one index, which suits a kernel that has
//                  no registers to spare
#ifndef TRINE_COMPUTE_KERNELS_BVH_TRAVERSAL_H
#define TRINE_COMPUTE_KERNELS_BVH_TRAVERSAL_H

#include "compute/kernels/bvh_node.h"
#include "compute/kernels/intervals.h"

// A ray prepared for slab tests.
struct BvhRay {
    vec3 origin, inverse_direction;
};

FN BvhRay bvh_ray(Ray ray) {
    vec3 d = signs_of(ray.direction) * max(abs(ray.direction), vec3(1e-20f));
    BvhRay prepared = {ray.origin, vec3(1.0f / d.x, 1.0f / d.y, 1.0f / d.z)};
    return prepared;
}

// The slab test: the t at which the ray enters the node's box, or INFINITE_T if it misses.
FN float bvh_entry(BvhNode node, BvhRay ray, float t_min, float t_max) {
    const float slack = 1.000001f;  // a flat box must not be missed through rounding
    vec3 a = (bvh_corner(node.low) - ray.origin) * ray.inverse_direction;
    vec3 b = (bvh_corner(node.high) - ray.origin) * ray.inverse_direction;
    float enters = max(largest(min(a, b)), t_min), leaves = min(-largest(-max(a, b)), t_max);
    return enters <= slack * leaves ? enters : INFINITE_T;
}

// The links of two siblings, in the order in which a ray enters them. One that it misses is BVH_EMPTY_LEAF.
struct BvhChildren {
    int nearer, farther;
};

FN BvhChildren bvh_children(CONST_PTR(BvhNode) nodes, int first, BvhRay ray, float t_min, float t_max) {
    BvhNode a = nodes.at[first], b = nodes.at[first + 1];
    float enters_a = bvh_entry(a, ray, t_min, t_max), enters_b = bvh_entry(b, ray, t_min, t_max);
    int link_a = enters_a < INFINITE_T ? bvh_link(a) : BVH_EMPTY_LEAF;
    int link_b = enters_b < INFINITE_T ? bvh_link(b) : BVH_EMPTY_LEAF;
    BvhChildren children = {enters_a <= enters_b ? link_a : link_b, enters_a <= enters_b ? link_b : link_a};
    return children;
}

// Follows `link` down to a leaf, which may be empty, and pushes the farther children onto `stack`. Links count from
// `first_node`. It is a macro because a GLSL function would get a copy of the stack.
#define BVH_DESCEND(nodes, first_node, ray, t_min, t_max, link, stack, stack_size)            \
    while ((link) >= 0) {                                                                     \
        BvhChildren children = bvh_children(nodes, (first_node) + (link), ray, t_min, t_max); \
        ASSERT((stack_size) < BVH_MAX_DEPTH);                                                 \
        if (children.farther != BVH_EMPTY_LEAF) (stack)[(stack_size)++] = children.farther;   \
        (link) = children.nearer;                                                             \
    }

// Returns the next leaf that the ray enters, from the node `next` on, and moves `next` past it. Returns BVH_EMPTY_LEAF
// at the end of the tree. Links count from `first_node`.
FN int bvh_next_leaf(CONST_PTR(BvhNode) nodes, int first_node, REF(int) next, BvhRay ray, float t_min, float t_max) {
    int leaf = BVH_EMPTY_LEAF;
    while (leaf == BVH_EMPTY_LEAF && next != BVH_END) {
        BvhNode node = nodes.at[first_node + next];
        int link = bvh_entry(node, ray, t_min, t_max) < INFINITE_T ? bvh_link(node) : BVH_EMPTY_LEAF;
        next = link >= 0 ? link : bvh_skip(node);
        leaf = min(link, BVH_EMPTY_LEAF);
    }
    return leaf;
}

#endif
