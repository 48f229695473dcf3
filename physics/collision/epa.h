// The depth of two overlapping cores, by the expanding polytope algorithm (van den Bergen 2001).
//
// A polytope grows inside the difference b - a. Each iteration pushes out the face that is nearest
// the origin, until that face lies on the difference's surface. Distances are signed, so the polytope
// need not hold the origin to begin with, and can start as both sides of one triangle.

CONST int MAX_POLYTOPE_POINTS = 40;
CONST int MAX_POLYTOPE_FACES = 2 * MAX_POLYTOPE_POINTS - 4;
CONST int MAX_HORIZON = 32;

struct Polytope {
    DifferencePoint points[MAX_POLYTOPE_POINTS];
    vec4 planes[MAX_POLYTOPE_FACES];  // outward normal, and distance from the origin
    int corners[MAX_POLYTOPE_FACES];  // three point indices, a byte each
};

FN int corner_of(int corners, int i) { return (corners >> (8 * i)) & 0xff; }

// A sliver has no normal to trust, so it is never the nearest face.
FN vec4 plane_through(vec3 a, vec3 b, vec3 c) {
    vec3 normal = direction_or(cross(b - a, c - a), vec3(0.0f));
    return vec4(normal, squared(normal) > 0.0f ? dot(normal, a) : UNBOUNDED);
}

// Fills a simplex up to a proper triangle, with support points away from its point or line.
FN void complete_triangle(ShapePair pair, REF(Simplex) simplex) {
    const int attempts = 6;
    float tolerance = tolerance_for(pair);
    for (int attempt = 0; attempt < attempts && simplex.count < 3; ++attempt) {
        vec3 first = simplex.corners[0].at;
        vec3 line = simplex.count == 2 ? direction_or(simplex.corners[1].at - first, unit_axis(0)) : unit_axis(0);
        vec3 direction = (attempt % 2 == 0 ? 1.0f : -1.0f) * frame_around(line)[1];
        DifferencePoint added = difference_support(pair, direction);
        if (dot(added.at - first, direction) <= tolerance) continue;
        if (simplex.count == 1) simplex.corners[1] = added;
        simplex.corners[2] = added;
        ++simplex.count;
    }
}

// `best` is any separation that is known already. Every direction tried gives a valid one, and the shallowest wins.
FN Separation expand_polytope(ShapePair pair, Simplex simplex, Separation best) {
    complete_triangle(pair, simplex);
    if (simplex.count < 3) return best;

    Polytope polytope;
    UNROLL for (int i = 0; i < 3; ++i) polytope.points[i] = simplex.corners[i];
    polytope.planes[0] = plane_through(simplex.corners[0].at, simplex.corners[1].at, simplex.corners[2].at);
    polytope.planes[1] = -1.0f * polytope.planes[0];
    polytope.corners[0] = 0x020100;
    polytope.corners[1] = 0x000102;
    int face_count = 2;
    float tolerance = tolerance_for(pair);
    int best_corners = NONE;

    for (int added = 3; added < MAX_POLYTOPE_POINTS && face_count > 0; ++added) {
        int nearest = 0;
        FOR_RANGE(f, 1, face_count) {
            if (polytope.planes[f].w < polytope.planes[nearest].w) nearest = f;
        }
        vec4 plane = polytope.planes[nearest];
        if (squared(vec3(plane)) == 0.0f) break;
        DifferencePoint point = difference_support(pair, vec3(plane));
        float depth = dot(point.at, vec3(plane));
        if (-depth > best.distance - tolerance) {
            best = make_separation(-vec3(plane), -depth, best.point);
            best_corners = polytope.corners[nearest];
        }
        if (depth - plane.w < tolerance) break;
        polytope.points[added] = point;

        // Remove the faces that the point sees. An edge of two such faces cancels, which leaves the horizon.
        int horizon[MAX_HORIZON];
        int edge_count = 0;
        for (int f = face_count - 1; f >= 0; --f) {
            if (dot(vec3(polytope.planes[f]), point.at) - polytope.planes[f].w < 0.1f * tolerance) continue;
            int corners = polytope.corners[f];
            for (int i = 0; i < 3; ++i) {
                int from = corner_of(corners, i), to = corner_of(corners, (i + 1) % 3);
                int twin = 0;
                while (twin < edge_count && horizon[twin] != (to | (from << 8))) ++twin;
                if (twin < edge_count) {
                    --edge_count;
                    horizon[twin] = horizon[edge_count];
                } else if (edge_count < MAX_HORIZON) {
                    horizon[edge_count++] = from | (to << 8);
                }
            }
            --face_count;
            polytope.planes[f] = polytope.planes[face_count];
            polytope.corners[f] = polytope.corners[face_count];
        }

        for (int e = 0; e < edge_count && face_count < MAX_POLYTOPE_FACES; ++e) {
            polytope.planes[face_count] = plane_through(point.at, polytope.points[corner_of(horizon[e], 0)].at,
                                                        polytope.points[corner_of(horizon[e], 1)].at);
            polytope.corners[face_count++] = horizon[e] | (added << 16);
        }
    }

    if (best_corners == NONE) return best;
    DifferencePoint a = polytope.points[corner_of(best_corners, 0)], b = polytope.points[corner_of(best_corners, 1)];
    DifferencePoint c = polytope.points[corner_of(best_corners, 2)];
    best.point = point_on_b(project_origin(a.at, b.at, c.at), a, b, c);
    return best;
}

FN Separation two_convex_cores(ShapePair pair, float reach) {
    Separation result = make_separation(direction_or(pair.offset, unit_axis(2)), -UNBOUNDED, pair.offset);
    DifferencePoint none = {vec3(0.0f), vec3(0.0f)};
    Simplex simplex = {{none, none, none}, 0};
    if (cores_apart(pair, reach, result, simplex) || simplex.count == 0) return result;
    return expand_polytope(pair, simplex, result);
}
