// The distance between two convex cores, by GJK (Gilbert, Johnson and Keerthi 1988).
//
// The cores overlap exactly when their Minkowski difference, b - a, holds the origin. Each iteration adds the
// difference's support point towards the origin to a simplex, and keeps the sub-simplex that is nearest the origin.
#ifndef TRINE_PHYSICS_COLLISION_GJK_H
#define TRINE_PHYSICS_COLLISION_GJK_H

#include "physics/collision/support.h"
#include "physics/collision/workspace.h"
#include "physics/step/arena.h"

CONST float CONVERGED = 1e-5f;  // of the smaller shape's size
CONST float ROUNDING = 4e-7f;   // of the larger shape's size

FN float tolerance_for(ShapePair pair) {
    return CONVERGED * min(pair.a.scale, pair.b.scale) + ROUNDING * max(pair.a.scale, pair.b.scale);
}

// The Minkowski difference's support point. `number` is a free place in ON_B, for its witness point.
FN DifferencePoint difference_support(ShapePair pair, vec3 direction, int number) {
    vec3 on_b = support_of_b(pair, direction);
    ON_B(number) = vec4(on_b, 0.0f);
    DifferencePoint point = {on_b - support(pair.a, -direction), number};
    return point;
}

struct Simplex {
    DifferencePoint corners[3];
    int count;
    float u, v;  // barycentric coordinates of its point that is nearest the origin, as in a Projection
};

// The point a + u (b - a) + v (c - a) of a triangle's plane that is nearest the origin.
struct Projection {
    vec3 at;
    float u, v;
    bool inside;
};

FN Projection project_origin(vec3 a, vec3 b, vec3 c) {
    const float sliver = 1e-10f;
    vec3 ab = b - a, ac = c - a;
    vec3 normal = cross(ab, ac);
    float inverse = 1.0f / max(squared(normal), TINY);
    float u = inverse * dot(normal, cross(ac, a));
    float v = inverse * dot(normal, cross(a, ab));
    // A multiple of the normal, so that its direction stays true however near the origin is.
    Projection projection = {
        inverse * dot(normal, a) * normal, u, v,
        min(u, v) >= 0.0f && u + v <= 1.0f && squared(normal) > sliver * squared(ab) * squared(ac)};
    return projection;
}

FN Projection project_on_edge(vec3 a, vec3 b) {
    float u = clamp(-dot(a, b - a) / max(squared(b - a), TINY), 0.0f, 1.0f);
    Projection projection = {a + u * (b - a), u, 0.0f, true};
    return projection;
}

FN vec3 point_on_b(Simplex simplex) {
    vec3 a = vec3(ON_B(simplex.corners[0].on_b)), b = vec3(ON_B(simplex.corners[1].on_b));
    return a + simplex.u * (b - a) + simplex.v * (vec3(ON_B(simplex.corners[2].on_b)) - a);
}

// A new point, and count - 1 of an old simplex's corners from `first` on.
struct SubSimplex {
    Projection nearest;
    int first, count;
};

// The sub-simplex that is nearest the origin once a point is added. Only those with the new point can be nearer.
FN SubSimplex nearest_sub_simplex(Simplex old, vec3 added) {
    SubSimplex best = {{added, 0.0f, 0.0f, true}, 0, 1};
    UNROLL for (int i = 0; i < 3; ++i) {
        if (i >= old.count) continue;
        SubSimplex edge = {project_on_edge(added, old.corners[i].at), i, 2};
        if (squared(edge.nearest.at) < squared(best.nearest.at)) best = edge;
    }
    UNROLL for (int i = 0; i < 3; ++i) {
        if (old.count < (i == 0 ? 2 : 3)) continue;
        SubSimplex face = {project_origin(added, old.corners[i].at, old.corners[(i + 1) % 3].at), i, 3};
        if (face.nearest.inside && squared(face.nearest.at) <= squared(best.nearest.at)) best = face;
    }
    return best;
}

FN Simplex simplex_of(SubSimplex part, Simplex old, DifferencePoint added) {
    Simplex simplex = {{added, old.corners[0], old.corners[1]}, part.count, part.nearest.u, part.nearest.v};
    UNROLL for (int i = 1; i < 3; ++i) {
        if (part.first != i) continue;
        simplex.corners[1] = old.corners[i];
        simplex.corners[2] = old.corners[(i + 1) % 3];
    }
    return simplex;
}

// Whether the tetrahedron holds the origin, given that its apex lies beyond the origin from its base.
FN bool encloses_origin(Simplex base, vec3 apex) {
    vec3 sides = vec3(dot(apex, cross(base.corners[0].at, base.corners[1].at)),
                      dot(apex, cross(base.corners[1].at, base.corners[2].at)),
                      dot(apex, cross(base.corners[2].at, base.corners[0].at)));
    return largest(sides) <= 0.0f || largest(-sides) <= 0.0f;
}

// Runs GJK, and returns whether the cores are apart. If so, `result` has their separation, or any separation that
// exceeds `reach`. If not, `simplex` is close to the origin. On entry `simplex` is empty, and `result` guesses the
// normal.
FN bool cores_apart(ShapePair pair, float reach, REF(Separation) result, REF(Simplex) simplex) {
    float tolerance = tolerance_for(pair);
    vec3 normal = result.normal;
    float upper = UNBOUNDED;

    FOR_RANGE(iteration, 0, MAX_GJK_ITERATIONS) {
        DifferencePoint added = difference_support(pair, -normal, iteration);
        float lower = dot(added.at, normal);
        if (lower > result.distance) result = make_separation(normal, lower, result.point);
        if (lower > reach || upper - result.distance < tolerance) return true;
        if (lower < 0.0f && simplex.count == 3 && encloses_origin(simplex, added.at)) return false;

        SubSimplex part = nearest_sub_simplex(simplex, added.at);
        float distance = length(part.nearest.at);
        if (!(distance < upper)) break;  // rounding has stopped progress
        simplex = simplex_of(part, simplex, added);
        upper = distance;
        if (distance < tolerance) return false;
        normal = part.nearest.at / distance;
    }
    return result.distance > 0.0f;
}

#endif
