// Turns candidate pairs into contacts. Each lane takes one pair.

// Of the shapes' surfaces. Beyond `reach` the distance may be only a lower bound.
FN Separation separate(ShapePair pair, float reach) {
    float radii = pair.a.radius + pair.b.radius;
    Separation cores;
    if (pair.a.kind == SHAPE_PLANE) {
        cores = plane_and_core(pair);
    } else if (pair.b.kind <= SHAPE_CAPSULE) {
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

FN bool is_smooth(Shape shape) { return shape.kind == SHAPE_SPHERE || shape.kind == SHAPE_ELLIPSOID; }

// In the frame of the pair's first shape.
FN Manifold collide(Pair shapes, float reach) {
    Pose relative = relative_pose(bound_pose(shapes.a), bound_pose(shapes.b));
    ShapePair pair = {MODEL.shapes.at[shapes.a], MODEL.shapes.at[shapes.b], relative.pos,
                      rotation_matrix(relative.quat)};
    Separation deepest = separate(pair, reach);

    Manifold manifold = single_point(deepest);
    if (!(deepest.distance < reach)) {
        manifold.count = 0;
    } else if (!is_smooth(pair.a) && !is_smooth(pair.b)) {
        manifold = build_manifold(pair, deepest, pair.a.kind != SHAPE_BOX || pair.b.kind != SHAPE_BOX, reach);
    }
    return manifold;
}

// The motion of b's body relative to a's, about `point`.
FN Spatial relative_velocity(Pair shapes, vec3 point) {
    return add_scaled(velocity_at(MODEL.bounds.at[shapes.b].body, point), -1.0f,
                      velocity_at(MODEL.bounds.at[shapes.a].body, point));
}

// Moves a manifold into the world, with violations for distances. Returns a bit for each point that becomes a
// contact. A gap that is closing fast does not: looking ahead there would trip a box on every seam of a floor.
FN uint place_manifold(Pair shapes, float margin, REF(Manifold) manifold) {
    Pose frame = bound_pose(shapes.a);
    Spatial velocity = relative_velocity(shapes, frame.pos);
    manifold.normal = rotate(frame.quat, manifold.normal);
    uint kept = 0u;
    UNROLL for (int i = 0; i < MAX_MANIFOLD_POINTS; ++i) {
        if (i >= manifold.count) continue;
        vec3 arm = rotate(frame.quat, vec3(manifold.points[i]));
        float violation = manifold.points[i].w - margin;
        manifold.points[i] = vec4(frame.pos + arm, violation);
        if (violation <= 0.0f || !is_fast(dot(shifted(velocity, arm).linear, manifold.normal))) kept |= 1u << i;
    }
    return kept;
}

// Sets the position, pair, normal and violation of each CONTACT that there is room for. Returns how many were found.
FN int narrow_phase(int candidates) {
    int count = 0;
    FOR_ROUNDS(i, candidates) {
        int pair = NONE;
        uint kept = 0u;
        Manifold manifold;
        if (i < candidates) {
            pair = CANDIDATE(i);
            Pair shapes = MODEL.pairs.at[pair];
            float margin = MODEL.materials.at[shapes.material].margin;
            manifold = collide(shapes, margin + LOOK_AHEAD);
            if (manifold.count > 0) kept = place_manifold(shapes, margin, manifold);
        }
        int c = team_append(bitCount(kept), count);
        UNROLL for (int p = 0; p < MAX_MANIFOLD_POINTS; ++p) {
            if ((kept >> p & 1u) == 0u || c >= args.worlds.max_contacts) continue;
            CONTACT(c).position = vec3(manifold.points[p]);
            CONTACT(c).pair = pair;
            CONTACT(c).normal = manifold.normal;
            CONTACT(c).violation = manifold.points[p].w;
            ++c;
        }
    }
    return count;
}
