// For each ray, sums one more than the number of each primitive that a BVH's traversal reaches, in both of its orders.
#ifndef TRINE_TESTS_COMPUTE_KERNELS_BVH_LEAVES_H
#define TRINE_TESTS_COMPUTE_KERNELS_BVH_LEAVES_H

#include "compute/kernels/bvh_node.h"

BEGIN_KERNEL_TYPES
struct BvhLeavesArgs {
    CONST_PTR(BvhNode) nodes;
    CONST_PTR(vec3) rays;  // [ray, 2]: the origin and the direction
    PTR(int) nearest_first;
    PTR(int) stackless;
    int root, ray_count;
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
ARGUMENTS(BvhLeavesArgs)

#include "compute/kernels/bvh_traversal.h"

FN int sum_in(int leaf) { return bvh_leaf_count(leaf) * (2 * bvh_leaf_first(leaf) + bvh_leaf_count(leaf) + 1) / 2; }

FN int sum_nearest_first(BvhRay ray) {
    int stack[BVH_MAX_DEPTH], stack_size = 0, sum = 0;
    for (int link = bvh_link(args.nodes.at[args.root]);; link = stack[--stack_size]) {
        BVH_DESCEND(args.nodes, 0, ray, 0.0f, INFINITE_T, link, stack, stack_size)
        sum += sum_in(link);
        if (stack_size == 0) break;
    }
    return sum;
}

FN int sum_stackless(BvhRay ray) {
    int sum = 0;
    for (int next = args.root; next != BVH_END;)
        sum += sum_in(bvh_next_leaf(args.nodes, 0, next, ray, 0.0f, INFINITE_T));
    return sum;
}

FN void run() {
    FOR_LANES(i, 0, args.ray_count) {
        Ray ray = {args.rays.at[2 * i], args.rays.at[2 * i + 1]};
        args.nearest_first.at[i] = sum_nearest_first(bvh_ray(ray));
        args.stackless.at[i] = sum_stackless(bvh_ray(ray));
    }
}
#endif
#endif
