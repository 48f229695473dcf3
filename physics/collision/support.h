// Support mappings: a convex core's farthest point in a direction, and the face or edge that holds that point.
#ifndef TRINE_PHYSICS_COLLISION_SUPPORT_H
#define TRINE_PHYSICS_COLLISION_SUPPORT_H

#include "physics/collision/workspace.h"
#include "physics/step/arena.h"

// Two shapes, in the frame of the first.
struct ShapePair {
    Shape a, b;
    vec3 offset;  // of b
    mat3 axes;    // of b
};

// The least translation that makes two shapes just touch: their signed distance, and its direction.
struct Separation {
    vec3 normal;     // from a to b
    float distance;  // negative where they overlap: minus the penetration depth
    vec3 point;      // the witness point on b
};

FN Separation make_separation(vec3 normal, float distance, vec3 point) {
    Separation s = {normal, distance, point};
    return s;
}

// The vertex's edge whose far end is highest along `direction`, or NONE if none is above `height`.
FN ArgMax highest_edge(HullVertex vertex, vec3 direction, float height) {
    ArgMax highest = {NONE, height};
    int last = vertex.first_edge + vertex.edge_count - 1;
    FOR_STEPS(first, vertex.first_edge, last + 1, AT_ONCE) {
        FOR_OWNED(k, AT_ONCE) {
            int edge = min(first + k, last);
            highest = update_argmax(highest, edge, dot(MODEL.hull_edges.at[edge].position, direction));
        }
    }
    return highest;
}

// A hull's support vertex, by hill climbing from the vertex that a cube map gives for the direction.
FN HullEdge hull_support(Shape hull, vec3 direction) {
    int axis = longest_axis(direction);
    int n = hull.columns;
    float to_cells = 0.5f * float(n) / max(abs(direction[axis]), TINY);
    int u = clamp(int(to_cells * direction[(axis + 1) % 3] + 0.5f * float(n)), 0, n - 1);
    int v = clamp(int(to_cells * direction[(axis + 2) % 3] + 0.5f * float(n)), 0, n - 1);
    int side = 2 * axis + int(direction[axis] < 0.0f);

    HullEdge best = MODEL.hull_cells.at[hull.first_cell + (side * n + v) * n + u];
    ArgMax edge = {NONE, dot(best.position, direction)};
    for (;;) {
        edge = highest_edge(MODEL.hull_vertices.at[best.vertex], direction, edge.score);
        if (edge.index == NONE) break;
        best = MODEL.hull_edges.at[edge.index];
    }
    return best;
}

FN vec3 radial_direction(vec3 v) { return direction_or(vec3(v.x, v.y, 0.0f), unit_axis(0)); }

// A prism's top has a right angle at the origin, and legs of signed lengths size.x and size.y.
FN vec3 prism_leg(Shape prism, int axis) {
    return axis == 0 ? vec3(prism.size.x, 0.0f, prism.rise.x) : vec3(0.0f, prism.size.y, prism.rise.y);
}

FN vec3 prism_normal(Shape prism) { return normalize(cross(prism_leg(prism, 1), prism_leg(prism, 0))); }

FN vec3 prism_support(Shape prism, vec3 direction) {
    vec3 upward = vec3(direction.x, direction.y, max(direction.z, 0.0f));
    vec3 leg = prism_leg(prism, int(dot(prism_leg(prism, 1) - prism_leg(prism, 0), upward) > 0.0f));
    vec3 corner = dot(leg, upward) > 0.0f ? leg : vec3(0.0f);
    return vec3(corner.x, corner.y, direction.z < 0.0f ? -prism.size.z : corner.z);
}

// The point of the core that is farthest along a unit direction.
FN vec3 support(Shape shape, vec3 direction) {
    if (shape.kind == SHAPE_HULL) return hull_support(shape, direction).position;
    if (unless_basic(shape.kind == SHAPE_PRISM)) return prism_support(shape, direction);
    if (shape.kind == SHAPE_ELLIPSOID) return shape.size * normalize(shape.size * direction);
    if (shape.kind != SHAPE_CYLINDER) return shape.size * signs_of(direction);
    return shape.size * (radial_direction(direction) + sign_of(direction.z) * unit_axis(2));
}

FN vec3 support_of_b(ShapePair pair, vec3 direction) {
    return pair.offset + pair.axes * support(pair.b, direction * pair.axes);
}

FN void box_face(vec3 size, vec3 direction, int which) {
    int axis = longest_axis(direction);
    float side = sign_of(direction[axis]);
    FEATURE(which).normal = side * unit_axis(axis);
    vec3 centre = size * FEATURE(which).normal;
    vec3 u = side * (size * unit_axis((axis + 1) % 3));
    vec3 v = size * unit_axis((axis + 2) % 3);
    FEATURE(which).count = 4;
    FEATURE(which).points[0] = centre + u + v;
    FEATURE(which).points[1] = centre - u + v;
    FEATURE(which).points[2] = centre - u - v;
    FEATURE(which).points[3] = centre + u - v;
}

FN void side_segment(Shape shape, vec3 direction, int which) {
    vec3 centre = shape.size * radial_direction(direction);
    FEATURE(which).count = 2;
    FEATURE(which).points[0] = centre + shape.size * unit_axis(2);
    FEATURE(which).points[1] = centre - shape.size * unit_axis(2);
}

CONST float ROOT_HALF = 0.70710678f;
CONST float FLAT_TILT = 2e-3f;  // rad; below this tilt a face counts as flat, and its points stay put from step to step

// A cylinder's cap, as an octagon inscribed in its rim, with a corner at the rim's support point.
FN void cylinder_cap(vec3 size, vec3 direction, int which) {
    FEATURE(which).normal = sign_of(direction.z) * unit_axis(2);
    FEATURE(which).count = MAX_FACE_POINTS;
    bool tilted = direction.x * direction.x + direction.y * direction.y > FLAT_TILT * FLAT_TILT;
    vec3 spoke = tilted ? radial_direction(direction) : unit_axis(0);
    UNROLL for (int i = 0; i < MAX_FACE_POINTS; ++i) {
        FEATURE(which).points[i] = size * (spoke + FEATURE(which).normal);
        spoke = ROOT_HALF * (spoke + cross(FEATURE(which).normal, spoke));
    }
}

FN void load_hull_face(HullFace face, int which) {
    FEATURE(which).normal = face.normal;
    FEATURE(which).count = face.point_count;
    FOR_RANGE(i, 0, face.point_count) FEATURE(which).points[i] = MODEL.hull_points.at[face.first_point + i];
}

// Of the faces that meet at the support vertex, the one whose normal is nearest the direction.
FN void hull_face(Shape hull, vec3 direction, int which) {
    HullVertex vertex = MODEL.hull_vertices.at[hull_support(hull, direction).vertex];
    ArgMax flattest = {vertex.first_face, -UNBOUNDED};
    FOR_RANGE(f, vertex.first_face, vertex.first_face + vertex.face_count)
        flattest = update_argmax(flattest, f, dot(MODEL.hull_faces.at[f].normal, direction));
    load_hull_face(MODEL.hull_faces.at[flattest.index], which);
}

FN void prism_top(Shape prism, int which) {
    FEATURE(which).normal = prism_normal(prism);
    FEATURE(which).count = 3;
    FEATURE(which).points[0] = vec3(0.0f);
    FEATURE(which).points[1] = prism_leg(prism, 1);
    FEATURE(which).points[2] = prism_leg(prism, 0);
}

// Sets FEATURE(which). A sphere or an ellipsoid has none.
FN void supporting_feature(Shape shape, vec3 direction, int which) {
    FEATURE(which).normal = vec3(0.0f);
    FEATURE(which).count = 0;
    if (shape.kind == SHAPE_BOX) {
        box_face(shape.size, direction, which);
    } else if (shape.kind == SHAPE_HULL) {
        hull_face(shape, direction, which);
    } else if (unless_basic(shape.kind == SHAPE_PRISM)) {
        prism_top(shape, which);
    } else if (shape.kind == SHAPE_CYLINDER && abs(direction.z) > ROOT_HALF) {
        cylinder_cap(shape.size, direction, which);
    } else if (shape.kind == SHAPE_CYLINDER || shape.kind == SHAPE_CAPSULE) {
        side_segment(shape, direction, which);
    }
}

#endif
