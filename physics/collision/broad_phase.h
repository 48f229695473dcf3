// Finds the pairs of shapes that are close enough to need the narrow phase: first by the boxes
// around whole bodies, then by those around single shapes. Pairs keep the model's order.

FN Pose bound_pose(int bound) { return load_pose(args.arena.bound_poses, bound); }

FN void place_bounds() {
    FOR_EACH(i, 0, MODEL.bound_count) {
        Bound bound = MODEL.bounds.at[i];
        store_pose(args.arena.bound_poses, i, compose(body_pose(bound.body), make_pose(bound.pos, bound.quat)));
    }
    team_sync();
}

FN mat3 magnitudes(mat3 m) { return mat3(abs(m[0]), abs(m[1]), abs(m[2])); }
FN float largest(vec3 v) { return max(v.x, max(v.y, v.z)); }

// Bounding spheres, then the six face normals as separating axes. Only `a` may be a half space.
FN bool bounds_overlap(int a, int b) {
    Bound first = MODEL.bounds.at[a], second = MODEL.bounds.at[b];
    Pose pose_a = bound_pose(a), pose_b = bound_pose(b);
    bool half_space = first.radius == UNBOUNDED;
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

FN int list_pairs_of_near_bodies() {
    int count = 0;
    FOR_ROUNDS(i, MODEL.bound_pair_count) {
        BoundPair bounds = MODEL.bound_pairs.at[min(i, MODEL.bound_pair_count - 1)];
        int pairs = i < MODEL.bound_pair_count && bounds_overlap(bounds.a, bounds.b) ? bounds.pair_count : 0;
        int first = team_append(pairs, count);
        for (int p = 0; p < pairs; ++p) CANDIDATE(first + p) = bounds.first_pair + p;
    }
    team_sync();
    return count;
}

FN int keep_pairs_of_near_shapes(int candidates) {
    int count = 0;
    FOR_ROUNDS(i, candidates) {
        int pair = i < candidates ? CANDIDATE(i) : NONE;
        bool near = pair != NONE && bounds_overlap(MODEL.pairs.at[pair].a, MODEL.pairs.at[pair].b);
        int place = team_append(int(near), count);
        team_sync();  // the list shrinks in place
        if (near) CANDIDATE(place) = pair;
    }
    team_sync();
    return count;
}

// Fills CANDIDATE, and returns its length.
FN int broad_phase() {
    place_bounds();
    return keep_pairs_of_near_shapes(list_pairs_of_near_bodies());
}
