// The contact points of a mesh and a box or another mesh in the mode `mujoco`, by the rule of MuJoCo's native collider.
//
// The shapes touch at a vertex, an edge or a facet of each. Of the facets that meet there:
//
//     if two face each other to within 5.1 degrees, b's is clipped to a's outline, and gives the normal
//     else if an edge there is that nearly level with one of the other's facets, it is clipped to that facet
//     else the deepest point stands alone
//
// Where several qualify, the first in MuJoCo's order is taken. A grasp's motion depends on that by millimetres.
// Both shapes' facets are found in their own frames, and `side` is 0 for a and 1 for b.
#ifndef TRINE_PHYSICS_COLLISION_POLYTOPES_H
#define TRINE_PHYSICS_COLLISION_POLYTOPES_H

#include "physics/collision/manifold.h"
#include "physics/step/arena.h"

CONST float LEVEL_SINE = 0.0888f, LEVEL_COSINE = 0.996f;
CONST float WITNESS_TOLERANCES = 16.0f;  // how far a witness point may be from its feature, in units of EPA's tolerance

// A shape's support vertex towards the other, with the facets and the edges that meet there.
struct Corner {
    Shape shape;
    vec3 position, witness;        // the witness is the shape's deepest point in the other
    int first_facet, facet_count;  // each facet has one of the edges
    int dimension;                 // of what touches: 0 for the vertex, 1 for an edge and 2 for a facet
};

FN vec3 direction_in_a(ShapePair pair, int side, vec3 v) { return side == 0 ? v : pair.axes * v; }
FN vec3 point_in_a(ShapePair pair, int side, vec3 p) { return side == 0 ? p : pair.offset + pair.axes * p; }

FN vec3 facet_normal(Corner corner, int i) {
    if (corner.shape.kind == SHAPE_BOX) return sign_of(corner.position[i]) * unit_axis(i);
    return MODEL.hull_facets.at[corner.first_facet + i].face.normal;
}

FN vec3 far_end(Corner corner, int edge) {
    if (corner.shape.kind == SHAPE_BOX) return corner.position - 2.0f * corner.position[edge] * unit_axis(edge);
    return MODEL.hull_facets.at[corner.first_facet + edge].neighbour;
}

FN bool facet_touches(Corner corner, int i, float tolerance) {
    return dot(facet_normal(corner, i), corner.position - corner.witness) < tolerance;
}

FN bool edge_touches(Corner corner, int edge, float tolerance) {
    vec3 along = normalize(far_end(corner, edge) - corner.position), to_witness = corner.witness - corner.position;
    return squared(cross(along, to_witness)) < tolerance * tolerance && dot(along, to_witness) > -tolerance;
}

FN Corner touching_corner(ShapePair pair, int side, Separation deepest, float tolerance) {
    Shape shape = side == 0 ? pair.a : pair.b;
    vec3 direction = side == 0 ? deepest.normal : -deepest.normal * pair.axes;
    vec3 witness =
        side == 0 ? deepest.point - deepest.distance * deepest.normal : (deepest.point - pair.offset) * pair.axes;
    Corner corner = {shape, shape.size * signs_of(direction), witness, 0, 3, 2};
    if (shape.kind == SHAPE_HULL) {
        HullEdge vertex = hull_support(shape, direction);
        corner.position = vertex.position;
        corner.first_facet = MODEL.facet_ranges.at[vertex.vertex].first;
        corner.facet_count = MODEL.facet_ranges.at[vertex.vertex].count;
    }
    int facets = 0;
    FOR_RANGE(i, 0, corner.facet_count) facets += int(facet_touches(corner, i, tolerance));
    corner.dimension = 3 - clamp(facets, 1, 3);
    return corner;
}

// Sets FEATURE(side) to a facet, in a's frame.
FN void load_facet(ShapePair pair, int side, Corner corner, int i) {
    if (corner.shape.kind == SHAPE_BOX) {
        box_face(corner.shape.size, facet_normal(corner, i), side);
    } else {
        load_hull_face(MODEL.hull_facets.at[corner.first_facet + i].face, side);
    }
    FEATURE(side).normal = direction_in_a(pair, side, FEATURE(side).normal);
    FOR_RANGE(n, 0, FEATURE(side).count) FEATURE(side).points[n] = point_in_a(pair, side, FEATURE(side).points[n]);
}

// The two features that are clipped. `incident` is a facet of the shape that is not the reference, or else an edge.
struct FeatureChoice {
    int reference_side;  // or NONE, if nothing is level
    int reference, incident;
    bool is_edge;
};

FN FeatureChoice facing_facets(ShapePair pair, Corner a, Corner b, float tolerance) {
    FeatureChoice none = {NONE, 0, 0, false};
    FOR_RANGE(i, 0, a.facet_count) {
        vec3 facing = -facet_normal(a, i) * pair.axes;
        FOR_RANGE(j, 0, facet_touches(a, i, tolerance) ? b.facet_count : 0) {
            FeatureChoice facets = {0, i, j, false};
            if (dot(facing, facet_normal(b, j)) > LEVEL_COSINE && facet_touches(b, j, tolerance)) return facets;
        }
    }
    return none;
}

// The edge belongs to the shape whose touching feature has the lower dimension, and to a if they are equal.
FN FeatureChoice level_edge(ShapePair pair, Corner a, Corner b, vec3 normal, float tolerance) {
    int side = int(a.dimension <= b.dimension);
    Corner faced = side == 0 ? a : b, edged = side == 0 ? b : a;
    FeatureChoice none = {NONE, 0, 0, true};
    FOR_RANGE(i, 0, edged.dimension < 2 ? faced.facet_count : 0) {
        vec3 facet = direction_in_a(pair, side, facet_normal(faced, i));
        bool faces_other = float(1 - 2 * side) * dot(facet, normal) > 0.0f;
        FOR_RANGE(edge, 0, faces_other && facet_touches(faced, i, tolerance) ? edged.facet_count : 0) {
            vec3 along = direction_in_a(pair, 1 - side, normalize(far_end(edged, edge) - edged.position));
            FeatureChoice level = {side, i, edge, true};
            if (abs(dot(along, facet)) < LEVEL_SINE && edge_touches(edged, edge, tolerance)) return level;
        }
    }
    return none;
}

// Fills CLIP_POLYGON with the points that overlap, and returns their normal. If it finds none, the deepest point
// serves.
FN vec3 clip_polytopes(ShapePair pair, Separation deepest) {
    float tolerance = WITNESS_TOLERANCES * tolerance_for(pair);
    Corner a = touching_corner(pair, 0, deepest, tolerance), b = touching_corner(pair, 1, deepest, tolerance);
    FeatureChoice choice = facing_facets(pair, a, b, tolerance);
    if (choice.reference_side == NONE) choice = level_edge(pair, a, b, deepest.normal, tolerance);
    CLIP_POLYGON.count = 0;
    if (choice.reference_side == NONE) return deepest.normal;

    int reference = choice.reference_side;
    for (int side = 0; side < 2; ++side) {
        Corner corner = side == 0 ? a : b;
        if (side == reference || !choice.is_edge) {
            load_facet(pair, side, corner, side == reference ? choice.reference : choice.incident);
        } else {
            FEATURE(side).count = 2;
            FEATURE(side).points[0] = point_in_a(pair, side, corner.position);
            FEATURE(side).points[1] = point_in_a(pair, side, far_end(corner, choice.incident));
        }
    }
    vec3 outward = FEATURE(reference).normal;
    vec3 normal = choice.is_edge && reference == 0 ? outward : -FEATURE(1).normal;
    clip_to_reference(reference, outward);

    int kept = 0;
    FOR_RANGE(i, 0, CLIP_POLYGON.count) {
        vec3 point = vec3(CLIP_POLYGON.points[i]);
        float height = dot(point - FEATURE(reference).points[0], outward),
              distance = height * abs(dot(outward, normal));
        vec3 midway = point - height * outward + 0.5f * distance * float(1 - 2 * reference) * normal;
        if (height < 0.0f) CLIP_POLYGON.points[kept++] = vec4(midway, distance);
    }
    CLIP_POLYGON.count = kept;
    if (kept > (choice.is_edge ? 2 : MAX_MANIFOLD_POINTS)) {
        Manifold reduced = reduce_manifold(normal, tolerance);
        CLIP_POLYGON.count = choice.is_edge ? min(reduced.count, 2) : reduced.count;
        UNROLL for (int i = 0; i < MAX_MANIFOLD_POINTS; ++i) CLIP_POLYGON.points[i] = reduced.points[i];
    }
    return normal;
}

#endif
