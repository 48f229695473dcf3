// The broad phase over the model's list of pairs: it keeps the pairs of shapes whose oriented bounding boxes overlap,
// testing first the boxes around whole bodies, and then those around single shapes. grid.h and static_tree.h find the
// other pairs.
#ifndef TRINE_PHYSICS_COLLISION_BROAD_PHASE_H
#define TRINE_PHYSICS_COLLISION_BROAD_PHASE_H

#include "physics/step/arena.h"

#define NEAR_PAIR(i) STORED(near_pairs, MODEL.pair_count, i)
#define BUCKET(i) STORED(buckets, MODEL.grid.bucket_count, i)

FN int static_shape_count() { return unless_basic(MODEL.static_tree.shape_count); }

FN Pose bound_pose(int bound) {
    if (unless_basic(bound < static_shape_count())) return make_pose(BOUND(bound).pos, BOUND(bound).quat);
    return load_pose(args.arena.bound_poses, bound - static_shape_count());
}

// Moves the bounding boxes into the world, and empties the grid.
FN void place_bounds() {
    FOR_EACH(i, 0, MODEL.bound_count - static_shape_count()) {
        Bound bound = BOUND(static_shape_count() + i);
        store_pose(args.arena.bound_poses, i, compose(body_pose(bound.body), make_pose(bound.pos, bound.quat)));
    }
    FOR_EACH(i, 0, unless_basic(MODEL.grid.bucket_count)) BUCKET(i) = NONE;
    end_phase();
}

// A conservative test: bounding spheres, then the six face normals as separating axes. Only `a` may be a half space.
FN bool bounds_overlap(int a, int b) {
    Bound first = BOUND(a), second = BOUND(b);
    bool half_space = first.radius == UNBOUNDED;
    Pose pose_a = bound_pose(a), pose_b = bound_pose(b);
    float reach = first.radius + second.radius;
    if (!half_space && squared(pose_b.pos - pose_a.pos) > reach * reach) return false;

    Pose relative = relative_pose(pose_a, pose_b);
    mat3 axes = rotation_matrix(relative.quat);
    mat3 spread = magnitudes(axes);
    vec3 extent = first.size + spread * second.size;
    if (half_space) return relative.pos.z <= extent.z;
    return max(largest(abs(relative.pos) - extent),
               largest(abs(relative.pos * axes) - second.size - first.size * spread)) <= 0.0f;
}

// Fills NEAR_PAIR, and returns its length.
FN int list_pairs_of_near_bodies() {
    int list = open_list();
    FOR_EACH_IN_ORDER(i, MODEL.bound_pair_count) {
        BoundPair bounds = MODEL.bound_pairs.at[min(i, MODEL.bound_pair_count - 1)];
        int pairs = i < MODEL.bound_pair_count && bounds_overlap(bounds.a, bounds.b) ? bounds.pair_count : 0;
        int first = append(pairs, list);
        FOR_RANGE(p, 0, first < MODEL.pair_count ? pairs : 0) NEAR_PAIR(first + p) = bounds.first_pair + p;
    }
    return close_list(list);
}

// Fills CANDIDATE as far as there is room. Returns how many were found.
FN int list_pairs_of_near_shapes(int near_pairs) {
    int list = open_list();
    FOR_EACH_IN_ORDER(i, near_pairs) {
        Pair pair = MODEL.pairs.at[NEAR_PAIR(min(i, near_pairs - 1))];
        bool near = i < near_pairs && bounds_overlap(pair.a, pair.b);
        int place = append(int(near), list);
        if (near && place < args.workspace.max_candidates) CANDIDATE(place) = pair;
    }
    return close_list(list);
}

#endif
