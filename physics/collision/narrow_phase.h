// Turns candidate pairs into contacts. Each lane takes one pair.
#ifndef TRINE_PHYSICS_COLLISION_NARROW_PHASE_H
#define TRINE_PHYSICS_COLLISION_NARROW_PHASE_H

// Of the shapes' surfaces. Beyond `reach` the distance may be only a lower bound.
FN Separation separate(ShapePair pair, float reach) {
    float radii = pair.a.radius + pair.b.radius;
    Separation cores;
    if (pair.a.kind == SHAPE_PLANE) {
        cores = plane_and_core(pair);
    } else if (pair.a.kind >= SHAPE_SPHERE && pair.b.kind <= SHAPE_CAPSULE) {
        cores = two_segments(pair);
    } else if (pair.a.kind == SHAPE_SPHERE && (pair.b.kind == SHAPE_BOX || pair.b.kind == SHAPE_CYLINDER)) {
        cores = point_and_box_or_cylinder(pair);
    } else if (pair.a.kind == SHAPE_BOX && pair.b.kind == SHAPE_BOX) {
        cores = two_boxes(pair);
    } else {
        cores = two_convex_cores(pair, reach + radii);
    }
    return make_separation(cores.normal, cores.distance - radii, cores.point - pair.b.radius * cores.normal);
}

// `corner` is where a prism lies in its terrain.
FN Manifold collide_convex(ShapePair pair, vec3 corner, float reach) {
    Separation deepest = separate(pair, reach);
    bool has_point = pair.a.kind != SHAPE_BOX || pair.b.kind != SHAPE_BOX;
    if (extra(pair.a.kind == SHAPE_PRISM) && deepest.distance < reach)
        keep_to_surface(pair, corner, deepest, has_point);

    Manifold manifold = single_point(deepest);
    if (!(deepest.distance < reach)) {
        manifold.count = 0;
    } else if (!is_smooth(pair.a) && !is_smooth(pair.b)) {
        manifold = build_manifold(pair, deepest, has_point, reach);
    }
    return manifold;
}

FN ShapePair shape_pair(Pair shapes) {
    Pose relative = relative_pose(bound_pose(shapes.a), bound_pose(shapes.b));
    ShapePair pair = {SHAPE(shapes.a), SHAPE(shapes.b), relative.pos, rotation_matrix(relative.quat)};
    return pair;
}

// In the frame of the pair's first shape. A terrain is many convex pieces, and any other shape is one.
FN void collide(Pair shapes, float reach) {
    bool terrain = extra(SHAPE(shapes.a).kind == SHAPE_TERRAIN);
    Footprint footprint = {0, 0, 1, 1, 0.0f};
    if (terrain) footprint = footprint_of(shape_pair(shapes), reach);

    FOR_RANGE(piece, 0, footprint.pieces) {
        ShapePair pair = shape_pair(shapes);
        vec3 corner = vec3(0.0f);
        if (terrain && !cut_prism(footprint, piece, pair, corner)) continue;
        Manifold manifold = collide_convex(pair, corner, reach);
        FOR_RANGE(i, 0, manifold.count) {
            vec4 point = manifold.points[i] + vec4(corner, 0.0f);
            if (terrain) {
                offer_terrain_point(point, manifold.normal);
            } else {
                TOUCHES.points[i] = point;
                TOUCHES.normals[TOUCHES.count++] = manifold.normal;
            }
        }
    }
    if (terrain) merge_terrain_points(SHAPE(shapes.b));
}

// The motion of b's body relative to a's, about `point`.
FN Spatial relative_velocity(Pair shapes, vec3 point) {
    return add_scaled(velocity_at(BOUND(shapes.b).body, point), -1.0f, velocity_at(BOUND(shapes.a).body, point));
}

// A contact looks ahead across a small gap, unless that is closing fast: it would trip a box on every seam of a floor.
FN bool can_push(float violation, float speed) {
    return violation <= 0.0f || (violation < LOOK_AHEAD && !is_fast(speed) && extra(args.solver.comfree) == 0);
}

// Moves the points into the world, with violations for distances, and keeps those that can push or pull.
FN void place_touches(Pair shapes, Material material) {
    Pose frame = bound_pose(shapes.a);
    Spatial velocity = relative_velocity(shapes, frame.pos);
    int kept = 0;
    FOR_RANGE(i, 0, TOUCHES.count) {
        vec3 arm = rotate(frame.quat, vec3(TOUCHES.points[i]));
        vec3 normal = rotate(frame.quat, TOUCHES.normals[i]);
        float violation = TOUCHES.points[i].w - material.margin;
        if (violation >= material.gap && !can_push(violation, dot(shifted(velocity, arm).linear, normal))) continue;
        TOUCHES.points[kept] = vec4(frame.pos + arm, violation);
        TOUCHES.normals[kept++] = normal;
    }
    TOUCHES.count = kept;
}

// Sets the pair, position, violation and normal of each CONTACT that there is room for. Returns how many were found.
FN int narrow_phase(int candidates) {
    int list = open_list();
    FOR_EACH_IN_ORDER(i, candidates) {
        TOUCHES.count = 0;
        if (i < candidates) {
            Pair shapes = CANDIDATE(i);
            Material material = MODEL.materials.at[shapes.material];
            collide(shapes, material.margin + max(material.gap, LOOK_AHEAD));
            if (TOUCHES.count > 0) place_touches(shapes, material);
        }
        int first = append(TOUCHES.count, list);
        FOR_RANGE(p, 0, min(TOUCHES.count, args.workspace.max_contacts - first)) {
            CONTACT(first + p).pair = CANDIDATE(i);
            CONTACT(first + p).position = vec3(TOUCHES.points[p]);
            CONTACT(first + p).violation = TOUCHES.points[p].w;
            CONTACT(first + p).normal = TOUCHES.normals[p];
        }
    }
    return close_list(list);
}

struct ContactCount {
    int kept;
    int found;  // more than there is room for, if any were lost
};

FN ContactCount find_contacts() {
    place_bounds();
    int candidates = list_pairs_of_near_shapes(list_pairs_of_near_bodies());
    int neighbours = 0;
    if (extra(MODEL.grid.member_count > 0)) {
        neighbours = list_neighbours();
        candidates += list_shapes_of_neighbours(min(neighbours, args.workspace.max_neighbours), candidates);
    }
    int found = narrow_phase(min(candidates, args.workspace.max_candidates));

    ContactCount count = {min(found, args.workspace.max_contacts), found};
    bool lost_pairs = candidates > args.workspace.max_candidates || neighbours > args.workspace.max_neighbours;
    if (lost_pairs) count.found = max(found, args.workspace.max_contacts + 1);
    return count;
}

#endif
