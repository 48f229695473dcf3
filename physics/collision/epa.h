// The penetration depth of two overlapping cores, by the expanding polytope algorithm, EPA (van den Bergen 2001).
//
// A polytope grows inside the Minkowski difference b - a. Each iteration expands the face that is nearest the origin,
// until that face lies on the difference's surface. Distances are signed, so the polytope need not hold the origin at
// first, and can start as both sides of one triangle.
#ifndef TRINE_PHYSICS_COLLISION_EPA_H
#define TRINE_PHYSICS_COLLISION_EPA_H

#include "physics/collision/gjk.h"
#include "physics/collision/support.h"
#include "physics/collision/workspace.h"
#include "physics/step/arena.h"

FN int corner_of(int corners, int i) { return (corners >> (8 * i)) & 0xff; }

// Marks a removed face: it is never the nearest, and is visible from no point.
FN vec4 no_plane() { return vec4(vec3(0.0f), UNBOUNDED); }

// A degenerate triangle has no reliable normal, and gets no plane.
FN vec4 plane_through(vec3 a, vec3 b, vec3 c) {
    vec3 normal = direction_or(cross(b - a, c - a), vec3(0.0f));
    return squared(normal) > 0.0f ? vec4(normal, dot(normal, a)) : no_plane();
}

// Fills a simplex up to a proper triangle, with support points away from its point or line.
FN void complete_triangle(ShapePair pair, REF(Simplex) simplex) {
    const int attempts = 6;
    float tolerance = tolerance_for(pair);
    for (int attempt = 0; attempt < attempts && simplex.count < 3; ++attempt) {
        vec3 first = simplex.corners[0].at;
        vec3 line = simplex.count == 2 ? direction_or(simplex.corners[1].at - first, unit_axis(0)) : unit_axis(0);
        vec3 direction = (attempt % 2 == 0 ? 1.0f : -1.0f) * frame_around(line)[1];
        DifferencePoint added = difference_support(pair, direction, MAX_GJK_ITERATIONS + simplex.count);
        if (dot(added.at - first, direction) <= tolerance) continue;
        if (simplex.count == 1) simplex.corners[1] = added;
        simplex.corners[2] = added;
        ++simplex.count;
    }
}

// The lengths of the polytope's lists, and its nearest face, whose score is minus its distance.
struct PolytopeState {
    int faces, visible, edges;
    ArgMax nearest;
};

FN PolytopeState begin_polytope(Simplex triangle) {
    UNROLL for (int i = 0; i < 3; ++i) POLYTOPE.points[i] = triangle.corners[i];
    vec4 plane = plane_through(triangle.corners[0].at, triangle.corners[1].at, triangle.corners[2].at);
    POLYTOPE.planes[0] = plane;
    POLYTOPE.planes[1] = -1.0f * plane;
    POLYTOPE.corners[0] = 0x020100;
    POLYTOPE.corners[1] = 0x000102;
    PolytopeState state = {2, 0, 0, {plane.w == UNBOUNDED ? NONE : int(plane.w > 0.0f), abs(plane.w)}};
    return state;
}

// Lists the faces that are visible from the point, and finds the nearest of the others. A wide team waits for its
// slowest pair, which spends most of its time here, so the loads are batched.
FN PolytopeState find_visible_faces(vec3 point, int faces, float tolerance) {
    PolytopeState state = {faces, 0, 0, {NONE, -UNBOUNDED}};
    FOR_STEPS(first, 0, faces, AT_ONCE) {
        vec4 planes[AT_ONCE];
        FOR_OWNED(k, AT_ONCE) planes[k] = first + k < faces ? POLYTOPE.planes[first + k] : no_plane();
        FOR_OWNED(k, AT_ONCE) {
            bool visible = dot(vec3(planes[k]), point) - planes[k].w >= 0.1f * tolerance;
            if (visible) POLYTOPE.visible[state.visible++] = first + k;
            state.nearest = update_argmax(state.nearest, first + k, visible ? -UNBOUNDED : -planes[k].w);
        }
    }
    return state;
}

// Adds an edge to the horizon, or cancels its twin: an edge between two visible faces is not on the horizon. Returns
// the horizon's new length.
FN int toggle_edge(int from, int to, int edges) {
    int twin = NONE;
    FOR_RANGE(e, 0, edges) twin = POLYTOPE.horizon[e] == (to | from << 8) ? e : twin;
    if (twin != NONE) {
        POLYTOPE.horizon[twin] = POLYTOPE.horizon[edges - 1];
        return edges - 1;
    }
    if (edges < MAX_HORIZON) POLYTOPE.horizon[edges] = from | to << 8;
    return min(edges + 1, MAX_HORIZON);
}

FN void remove_visible_faces(REF(PolytopeState) state) {
    FOR_RANGE(i, 0, state.visible) {
        int corners = POLYTOPE.corners[POLYTOPE.visible[i]];
        POLYTOPE.planes[POLYTOPE.visible[i]] = no_plane();
        FOR_RANGE(side, 0, 3)
            state.edges =
                toggle_edge(corner_of(corners, side), corner_of(corners, side < 2 ? side + 1 : 0), state.edges);
    }
}

// Joins the new point to each edge of the horizon. The new faces reuse the places of the removed ones first.
FN void join_horizon(vec3 point, int added, REF(PolytopeState) state) {
    int count = min(state.edges, state.visible + MAX_POLYTOPE_FACES - state.faces);
    FOR_RANGE(e, 0, count) {
        int face = e < state.visible ? POLYTOPE.visible[e] : state.faces++, edge = POLYTOPE.horizon[e];
        vec4 plane =
            plane_through(point, POLYTOPE.points[corner_of(edge, 0)].at, POLYTOPE.points[corner_of(edge, 1)].at);
        ASSERT(face < MAX_POLYTOPE_FACES);
        POLYTOPE.planes[face] = plane;
        POLYTOPE.corners[face] = edge | added << 16;
        state.nearest = update_argmax(state.nearest, face, -plane.w);
    }
}

FN Simplex face_of(int corners) {
    DifferencePoint a = POLYTOPE.points[corner_of(corners, 0)], b = POLYTOPE.points[corner_of(corners, 1)];
    DifferencePoint c = POLYTOPE.points[corner_of(corners, 2)];
    Projection nearest = project_origin(a.at, b.at, c.at);
    Simplex face = {{a, b, c}, 3, nearest.u, nearest.v};
    return face;
}

// `best` is any separation that is known already. Every direction tried gives a valid one, and the shallowest wins.
FN Separation expand_polytope(ShapePair pair, Simplex simplex, Separation best) {
    complete_triangle(pair, simplex);
    if (simplex.count < 3) return best;

    PolytopeState state = begin_polytope(simplex);
    float tolerance = tolerance_for(pair);
    int best_corners = NONE;
    for (int added = 3; added < MAX_POLYTOPE_POINTS && state.nearest.index != NONE; ++added) {
        vec4 plane = POLYTOPE.planes[state.nearest.index];
        DifferencePoint point = difference_support(pair, vec3(plane), MAX_GJK_ITERATIONS + added);
        float depth = dot(point.at, vec3(plane));
        if (-depth > best.distance - tolerance) {
            best = make_separation(-vec3(plane), -depth, best.point);
            best_corners = POLYTOPE.corners[state.nearest.index];
        }
        if (depth - plane.w < tolerance) break;

        POLYTOPE.points[added] = point;
        state = find_visible_faces(point.at, state.faces, tolerance);
        remove_visible_faces(state);
        join_horizon(point.at, added, state);
    }
    if (best_corners != NONE) best.point = point_on_b(face_of(best_corners));
    return best;
}

// GJK, and then EPA if the cores overlap.
FN Separation two_convex_cores(ShapePair pair, float reach) {
    Separation result = make_separation(direction_or(pair.offset, unit_axis(2)), -UNBOUNDED, pair.offset);
    DifferencePoint none = {vec3(0.0f), 0};
    Simplex simplex = {{none, none, none}, 0, 0.0f, 0.0f};
    bool apart = cores_apart(pair, reach, result, simplex);
    if (simplex.count == 0) return result;
    result.point = point_on_b(simplex);
    return apart ? result : expand_polytope(pair, simplex, result);
}

#endif
