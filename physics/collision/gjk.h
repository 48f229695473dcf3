// The distance between two convex cores (Gilbert, Johnson and Keerthi 1988).
//
// The cores overlap exactly when their difference, b - a, holds the origin. Each iteration adds the
// difference's farthest point towards the origin to a simplex, and keeps the part that is nearest.

CONST int MAX_GJK_ITERATIONS = 32;
CONST float CONVERGED = 1e-5f;  // of the smaller shape's size
CONST float ROUNDING = 4e-7f;   // of the larger shape's size

FN float tolerance_for(ShapePair pair) {
    return CONVERGED * min(pair.a.scale, pair.b.scale) + ROUNDING * max(pair.a.scale, pair.b.scale);
}

struct DifferencePoint {
    vec3 at;  // b - a
    vec3 on_b;
};

FN DifferencePoint difference_support(ShapePair pair, vec3 direction) {
    vec3 on_b = support_of_b(pair, direction);
    DifferencePoint point = {on_b - support(pair.a, -direction), on_b};
    return point;
}

struct Simplex {
    DifferencePoint corners[3];
    int count;
    DifferencePoint nearest;  // to the origin
};

// The point a + u (b - a) + v (c - a) of a triangle's plane that is nearest the origin.
struct Projection {
    DifferencePoint point;
    bool inside;
};

FN Projection project_origin(DifferencePoint a, DifferencePoint b, DifferencePoint c) {
    vec3 ab = b.at - a.at, ac = c.at - a.at;
    vec3 normal = cross(ab, ac);
    float inverse = 1.0f / max(squared(normal), TINY);
    float u = inverse * dot(normal, cross(ac, a.at));
    float v = inverse * dot(normal, cross(a.at, ab));
    // A multiple of the normal, so that its direction stays true however near the origin is.
    DifferencePoint point = {inverse * dot(normal, a.at) * normal,
                             a.on_b + u * (b.on_b - a.on_b) + v * (c.on_b - a.on_b)};
    const float sliver = 1e-10f;
    Projection projection = {
        point, min(u, v) >= 0.0f && u + v <= 1.0f && squared(normal) > sliver * squared(ab) * squared(ac)};
    return projection;
}

FN void try_edge(DifferencePoint a, DifferencePoint b, REF(Simplex) best) {
    vec3 ab = b.at - a.at;
    float t = clamp(-dot(a.at, ab) / max(squared(ab), TINY), 0.0f, 1.0f);
    DifferencePoint point = {a.at + t * ab, a.on_b + t * (b.on_b - a.on_b)};
    if (squared(point.at) >= squared(best.nearest.at)) return;
    best.corners[1] = b;
    best.count = 2;
    best.nearest = point;
}

FN void try_triangle(DifferencePoint a, DifferencePoint b, DifferencePoint c, REF(Simplex) best) {
    Projection projection = project_origin(a, b, c);
    if (!projection.inside || squared(projection.point.at) > squared(best.nearest.at)) return;
    best.corners[1] = b;
    best.corners[2] = c;
    best.count = 3;
    best.nearest = projection.point;
}

// The nearest part of the simplex that a new point joins. Only parts that include the point can be nearer than before.
FN Simplex extend(Simplex old, DifferencePoint added) {
    Simplex best = {{added, added, added}, 1, added};
    UNROLL for (int i = 0; i < 3; ++i) {
        if (i < old.count) try_edge(added, old.corners[i], best);
    }
    UNROLL for (int i = 0; i < 3; ++i) {
        if (old.count == 3 || (old.count == 2 && i == 0)) {
            try_triangle(added, old.corners[i], old.corners[(i + 1) % 3], best);
        }
    }
    return best;
}

// Whether the tetrahedron holds the origin, given that its apex lies beyond the origin from its base.
FN bool encloses_origin(Simplex base, vec3 apex) {
    vec3 sides = vec3(dot(apex, cross(base.corners[0].at, base.corners[1].at)),
                      dot(apex, cross(base.corners[1].at, base.corners[2].at)),
                      dot(apex, cross(base.corners[2].at, base.corners[0].at)));
    return largest(sides) <= 0.0f || largest(-sides) <= 0.0f;
}

// Returns whether the cores are apart. If so `result` is their separation, or any that exceeds `reach`.
// If not, `simplex` is close to the origin.
FN bool cores_apart(ShapePair pair, float reach, REF(Separation) result, REF(Simplex) simplex) {
    float tolerance = tolerance_for(pair);
    vec3 normal = direction_or(pair.offset, unit_axis(2));
    float upper = UNBOUNDED;
    result = make_separation(normal, -UNBOUNDED, pair.offset);
    simplex.count = 0;

    for (int iteration = 0; iteration < MAX_GJK_ITERATIONS; ++iteration) {
        DifferencePoint added = difference_support(pair, -normal);
        float lower = dot(added.at, normal);
        if (lower > result.distance) result = make_separation(normal, lower, result.point);
        if (lower > reach || upper - result.distance < tolerance) return true;
        if (lower < 0.0f && simplex.count == 3 && encloses_origin(simplex, added.at)) return false;

        Simplex extended = extend(simplex, added);
        float distance = length(extended.nearest.at);
        if (!(distance < upper)) break;  // rounding has stopped progress
        simplex = extended;
        upper = distance;
        result.point = simplex.nearest.on_b;
        if (distance < tolerance) return false;
        normal = simplex.nearest.at / distance;
    }
    return result.distance > 0.0f;
}
