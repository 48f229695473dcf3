// Refits each world's top-level BVH to its instances, from the leaves up. A team has a world. The tree is built once,
// on the host, and all worlds share its topology.
#ifndef TRINE_SPLATTING_SURFACES_REFIT_H
#define TRINE_SPLATTING_SURFACES_REFIT_H

#include "splatting/surfaces/tables.h"

BEGIN_KERNEL_TYPES
struct RefitArgs {
    TransformTable transforms;
    CONST_PTR(Instance) instances;
    CONST_PTR(BvhNode) topology;  // [node_count]; only the links are used
    CONST_PTR(int) level_starts;
    PTR(BvhNode) nodes;  // [world, node_count]
    int instance_stride, node_count, level_count, unused;
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
ARGUMENTS(RefitArgs)

CONST float PADDING = 1e-6f;  // of the distance from the origin, against rounding

FN BvhNode refit_leaf(BvhNode node) {
    int i = bvh_leaf_first(bvh_link(node));
    Instance instance = args.instances.at[team() * args.instance_stride + i];
    RigidTransform t = args.transforms.all.at[team() * args.transforms.per_world + i];
    vec3 centre = origin_of(t) + axes_of(t) * instance.centre;
    vec3 half_sides = mat3(abs(vec3(t.x)), abs(vec3(t.y)), abs(vec3(t.z))) * instance.size + PADDING * abs(centre);
    return bvh_refitted(node, centre - half_sides, centre + half_sides);
}

FN BvhNode refit_interior(BvhNode node) {
    ASSERT(bvh_link(node) + 1 < args.node_count);
    int first = team() * args.node_count + bvh_link(node);
    return bvh_around(node, args.nodes.at[first], args.nodes.at[first + 1]);
}

FN void run() {
    for (int level = args.level_count - 1; level >= 0; --level) {
        FOR_LANES(i, args.level_starts.at[level], args.level_starts.at[level + 1]) {
            BvhNode node = args.topology.at[i];
            args.nodes.at[team() * args.node_count + i] = bvh_link(node) < 0 ? refit_leaf(node) : refit_interior(node);
        }
        team_sync();
    }
}
#endif
#endif
