// Shapes, their bounds, the pairs that may collide, and what they are made of.
#ifndef TRINE_PHYSICS_TABLES_COLLIDERS_H
#define TRINE_PHYSICS_TABLES_COLLIDERS_H

#include "physics/tables/coordinates.h"

BEGIN_KERNEL_TYPES

// In a pair the lower kind comes first. A prism is one triangle of a terrain, with the ground under it.
CONST int SHAPE_PLANE = 0, SHAPE_TERRAIN = 1, SHAPE_PRISM = 2, SHAPE_SPHERE = 3, SHAPE_CAPSULE = 4, SHAPE_ELLIPSOID = 5,
          SHAPE_CYLINDER = 6, SHAPE_BOX = 7, SHAPE_HULL = 8;

// A convex core, centred on its frame and swollen by `radius`. A sphere's core is a point and a capsule's a segment.
struct ALIGNED Shape {
    vec3 size;  // half extents of the core. A terrain's z is the depth of its base
    float radius;
    int kind;
    int first_cell;     // of a hull's map from directions to nearly extreme vertices, or of a terrain's heights
    int columns, rows;  // of cells
    vec2 rise;          // of a prism's top, along its two legs
    float scale;        // the radius of a bounding sphere
    int geom;
};

struct ALIGNED Surface {
    vec3 friction;  // sliding; then torsional and rolling, which are lengths
    int priority;
    int type, affinity;  // MuJoCo's contype and conaffinity
    int finish;          // two shapes' materials are materials[finish_count * a + b], if both are in the grid
    int unused;
};

// A box on a body, which holds a shape and its margin, or all the shapes of the body. Shape i has bound i.
struct ALIGNED Bound {
    vec4 quat;
    vec3 pos;
    int body;
    vec3 size;     // half extents
    float radius;  // of a sphere that holds the same; UNBOUNDED for the half space below z = size.z
};

// Two bounds, and the pairs of shapes within them that may collide.
struct ALIGNED BoundPair {
    int a, b, first_pair, pair_count;
};

// Contacts are in order of key, which lasts from step to step.
struct ALIGNED Pair {
    int a, b, material, key;
};

// A body's shapes, which find their neighbours through the grid rather than from a list of pairs.
struct ALIGNED GridMember {
    int bound, first_shape, shape_count;
    int weld, parent_weld;  // the body that it moves with, and that one's parent's; the world's is 0
    int moves;
    int unused[2];
};

// Not bodies that cannot move apart, nor a parent and its child unless the parent is the world.
HOST_FN bool may_touch(GridMember a, GridMember b) {
    bool related = a.weld != 0 && b.weld != 0 && (a.weld == b.parent_weld || b.weld == a.parent_weld);
    return a.weld != b.weld && a.moves + b.moves > 0 && !related;
}

HOST_FN bool masks_match(Surface a, Surface b) { return ((a.type & b.affinity) | (b.type & a.affinity)) != 0; }

// Two geoms' contact parameters, combined.
struct ALIGNED Material {
    vec3 friction;  // an explicit pair's; negative if it is to come from the surfaces
    int rows;       // condim
    Softness softness;
    float margin;
    float gap;  // beyond the margin, over which adhesion still pulls
    int unused[2];
};

CONST float LOOK_AHEAD = 1e-3f;  // m; shapes this far beyond their margin already make a contact
CONST int MAX_FACE_POINTS = 8;
CONST int MAX_MANIFOLD_POINTS = 4;  // between two convex shapes
CONST int MAX_TERRAIN_POINTS = 8;   // between a terrain and a shape

struct ALIGNED HullVertex {
    int first_edge, edge_count, first_face, face_count;
};

// Leads to a vertex, and carries its position to save a load.
struct ALIGNED HullEdge {
    vec3 position;
    int vertex;
};

struct HullFace {
    vec3 normal;
    int first_point, point_count;  // its outline, anticlockwise from outside
};

DECLARE_PTR(Shape, 16)
DECLARE_PTR(Surface, 16)
DECLARE_PTR(Bound, 16)
DECLARE_PTR(BoundPair, 16)
DECLARE_PTR(Pair, 16)
DECLARE_PTR(GridMember, 16)
DECLARE_PTR(Material, 16)
DECLARE_PTR(HullVertex, 16)
DECLARE_PTR(HullEdge, 16)
DECLARE_PTR(HullFace, 4)

END_KERNEL_TYPES
#endif
