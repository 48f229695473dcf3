// The broad phase against many static geoms. Each moving shape searches their BVH with its own axis-aligned box, so
// geoms that are far away cost almost nothing.
#ifndef TRINE_PHYSICS_COLLISION_STATIC_TREE_H
#define TRINE_PHYSICS_COLLISION_STATIC_TREE_H

#include "physics/collision/broad_phase.h"
#include "physics/step/arena.h"

// The next leaf, from the node `next` on, whose box overlaps the given one; or NONE. It moves `next` past that leaf.
FN int next_static_leaf(REF(int) next, vec3 low, vec3 high) {
    int leaf = BVH_EMPTY_LEAF;
    while (leaf == BVH_EMPTY_LEAF && next != BVH_END) {
        BvhNode node = STATIC_NODE(next);
        bool overlaps = largest(max(bvh_corner(node.low) - high, low - bvh_corner(node.high))) <= 0.0f;
        int link = overlaps ? bvh_link(node) : BVH_EMPTY_LEAF;
        next = link >= 0 ? link : bvh_skip(node);
        leaf = min(link, BVH_EMPTY_LEAF);
    }
    return leaf == BVH_EMPTY_LEAF ? NONE : bvh_leaf_first(leaf);
}

// Counts the static shapes that are near a moving one, and lists the pairs too unless `first` is NONE.
FN int visit_static_shapes(int moving, int first) {
    StaticTree tree = MODEL.static_tree;
    Pose pose = bound_pose(moving);
    vec3 extent = min(magnitudes(rotation_matrix(pose.quat)) * BOUND(moving).size, vec3(BOUND(moving).radius));
    Surface own = SURFACE(moving);
    int count = 0;
    NO_UNROLL for (int next = 0;;) {
        int leaf = next_static_leaf(next, pose.pos - extent, pose.pos + extent);
        if (leaf == NONE) break;
        int other = MODEL.geoms.at[MODEL.geom_order.at[leaf]].shape;
        if (other == NONE || other >= tree.shape_count || !masks_match(own, SURFACE(other))) continue;
        if (max(SHAPE(other).kind, SHAPE(moving).kind) == SHAPE_HFIELD || !bounds_overlap(other, moving)) continue;

        // As in MuJoCo, shapes of one kind are in the order of their geoms.
        int order = SHAPE(other).kind != SHAPE(moving).kind ? SHAPE(moving).kind - SHAPE(other).kind
                                                            : own.geom - SURFACE(other).geom;
        Pair pair = {
            order > 0 ? other : moving, order > 0 ? moving : other,
            MODEL.tree_parameters.at[tree.parameter_set_count * own.parameter_set + SURFACE(other).parameter_set],
            tree.first_key + (moving - tree.shape_count) * tree.geom_count + leaf};
        if (first != NONE && first + count < args.workspace.max_candidates) CANDIDATE(first + count) = pair;
        ++count;
    }
    return count;
}

// Appends to CANDIDATE, which has `listed` items already, and returns how many it found. One visit counts a shape's
// pairs, and another lists them.
FN int list_pairs_with_static_shapes(int listed) {
    int list = open_list(), first_shape = MODEL.static_tree.shape_count, shapes = MODEL.shape_count - first_shape;
    FOR_EACH_IN_ORDER(i, shapes) {
        bool wanted = i < shapes && MODEL.bodies.at[BOUND(first_shape + i).body].tree != NONE;
        NO_UNROLL for (int visit = 0, first = NONE; visit < 2; ++visit) {
            int count = wanted ? visit_static_shapes(first_shape + i, first) : 0;
            if (visit == 0) first = listed + append(count, list);
            wanted = count > 0 && first < args.workspace.max_candidates;
        }
    }
    return close_list(list);
}

#endif
