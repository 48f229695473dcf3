// Collision shapes (the geoms that can collide), their bounding boxes, the pairs that may collide, and their contact
// parameters.
#ifndef TRINE_PHYSICS_TABLES_COLLIDERS_H
#define TRINE_PHYSICS_TABLES_COLLIDERS_H

#include "physics/tables/coordinates.h"

BEGIN_KERNEL_TYPES

// In a pair the lower kind comes first. A prism is one triangle of a height field, with the ground under it. An SDF
// is a mesh of any shape, which collides by its signed distance field.
CONST int SHAPE_PLANE = 0, SHAPE_HFIELD = 1, SHAPE_PRISM = 2, SHAPE_SPHERE = 3, SHAPE_CAPSULE = 4, SHAPE_ELLIPSOID = 5,
          SHAPE_CYLINDER = 6, SHAPE_BOX = 7, SHAPE_HULL = 8, SHAPE_SDF = 9;

HOST_FN bool has_asset(int kind) { return kind == SHAPE_HFIELD || kind >= SHAPE_HULL; }

// A convex core, centred on its frame and inflated by `radius`. A sphere's core is a point, and a capsule's a segment.
struct ALIGNED Shape {
    vec3 size;  // half extents of the core. A height field's z is the depth of its base. An SDF's core is its box
    float radius;
    int kind;
    int first_cell;     // a hull's cube map, in hull_cells; or a height field's grid, in heights
    int columns, rows;  // of cells
    vec2 rise;          // of a prism's top, along its two legs
    float scale;        // the radius of a bounding sphere
    int geom;           // MuJoCo's index
};

// The shape of a plane or a primitive, from MuJoCo's size.
HOST_FN Shape primitive(int kind, vec3 size) {
    Shape shape = {size, 0.0f, kind, 0, 0, 0, vec2(0.0f, 0.0f), sqrt(dot(size, size)), 0};
    if (kind == SHAPE_PLANE) {
        shape.size = vec3(0.0f);
        shape.scale = 1.0f;
    } else if (kind == SHAPE_SPHERE || kind == SHAPE_CAPSULE) {
        shape.size = vec3(0.0f, 0.0f, kind == SHAPE_CAPSULE ? size.y : 0.0f);
        shape.radius = size.x;
        shape.scale = size.x + shape.size.z;
    } else if (kind == SHAPE_ELLIPSOID) {
        shape.scale = size.x > size.y ? size.x : size.y;
        if (size.z > shape.scale) shape.scale = size.z;
    } else if (kind == SHAPE_CYLINDER) {
        shape.size = vec3(size.x, size.x, size.y);
        shape.scale = sqrt(size.x * size.x + size.y * size.y);
    }
    return shape;
}

// What decides a shape's pairs and their friction. The importer has combined the rest into PairParameters.
struct ALIGNED Surface {
    int geom, priority;
    int contype, conaffinity;
    int parameter_set;  // two shapes of the grid have pair_parameters[parameter_set_count * a + b]
    int unused[3];
};

// Any geom, whether or not it collides. Its pose, size and mesh are model fields.
struct ALIGNED Geom {
    int body, kind;
    int group;      // for rays
    int is_static;  // whether its body is welded to the world
    int shape;      // or NONE
    float slack;    // how far beyond its surface its bounds must reach
    int asset;      // or NONE. A world's own mesh is its geom_dataid
    int sampled;    // its row of sampled_shapes, if it may touch an SDF and is not a hull
};

// A mesh or a height field. Meshes come first.
struct ALIGNED Asset {
    Shape hull;        // a mesh's convex hull, if its kind is SHAPE_HULL
    vec3 hull_centre;  // where the hull's frame lies in the mesh's
    int root_node;     // of its triangles' BVH, in ray_nodes; or BVH_END
    vec3 centre;       // of its bounding box
    int sampled_hull;  // its row of sampled_shapes, if the hull may touch an SDF
    vec3 size;         // half extents of that box
    int unused;
};

// An oriented bounding box on a body, around one shape and its margin, or around all the body's shapes. Shape i has
// bound i. The pose of a shape in the static tree is in the world's frame.
struct ALIGNED Bound {
    vec4 quat;
    vec3 pos;
    int body;
    vec3 size;     // half extents
    float radius;  // of a bounding sphere; UNBOUNDED for the half space below z = size.z
};

// Sets the size of a shape's bound, which reaches `slack` beyond the surface.
HOST_FN Bound fitted(Bound bound, Shape shape, float slack) {
    bound.size = shape.size + vec3(shape.radius + slack);
    bound.radius = shape.kind == SHAPE_PLANE ? UNBOUNDED : shape.scale + slack;
    return bound;
}

// Consecutive shapes of one body, and the bound that holds them all.
struct ShapeGroup {
    int first, end, bound;
};

// The grid's cells per metre, for its members' largest radius.
HOST_FN float grid_scale(float radius) {
    const float rounding = 1.01f;
    return 1.0f / (2.0f * rounding * radius);
}

// Two bounds, and the pairs of shapes within them that may collide.
struct ALIGNED BoundPair {
    int a, b, first_pair, pair_count;
};

// Two shapes, and their row of pair_parameters. The key is the same in every step, and contacts are sorted by it.
struct ALIGNED Pair {
    int a, b, parameters, key;
};

// A body's shapes, which find their neighbours through the grid rather than from a list of pairs.
struct ALIGNED GridMember {
    int bound, first_shape, shape_count;
    int weld, parent_weld;  // MuJoCo's body_weldid of the body, and of that one's parent; the world's is 0
    int moves;              // whether any joint moves it
    int unused[2];
};

// MuJoCo's filter: not two bodies that cannot move apart, nor a parent and its child unless the parent is the world.
HOST_FN bool may_touch(GridMember a, GridMember b) {
    bool related = a.weld != 0 && b.weld != 0 && (a.weld == b.parent_weld || b.weld == a.parent_weld);
    return a.weld != b.weld && a.moves + b.moves > 0 && !related;
}

HOST_FN bool masks_match(Surface a, Surface b) {
    return ((a.contype & b.conaffinity) | (b.contype & a.conaffinity)) != 0;
}

// Two geoms' contact parameters, combined.
struct ALIGNED PairParameters {
    vec3 friction;  // an explicit pair's; negative if it is to come from the surfaces
    int condim;     // 1, 3, 4 or 6
    SolParams sol_params;
    float margin;
    float gap;             // beyond the margin, over which adhesion still pulls
    vec2 second_friction;  // an explicit pair's sliding and rolling friction along the second tangent
};

CONST float SPECULATIVE_DISTANCE = 1e-3f;  // m: the widest gap beyond the margin that makes a speculative contact
CONST int MAX_FACE_POINTS = 8;
CONST int MAX_MANIFOLD_POINTS = 4;  // between two convex shapes
CONST int MAX_REDUCED_POINTS = 8;   // between a height field or an SDF, and a shape
CONST int MAX_BOX_POINTS = 8;       // in the mode `mujoco`: between two convex shapes, of which boxes have most
CONST int MAX_PAIR_POINTS = 50;     // in that mode: between any two shapes (mjMAXCONPAIR)

struct ALIGNED HullVertex {
    int first_edge, edge_count, first_face, face_count;
};

// An edge's far vertex, with a copy of its position to save a load.
struct ALIGNED HullEdge {
    vec3 position;
    int vertex;
};

struct HullFace {
    vec3 normal;
    int first_point, point_count;  // its outline, anticlockwise from outside
};

// One of MuJoCo's polygons at a vertex. It is flat, where a HullFace may join facets that are only nearly so.
struct HullFacet {
    HullFace face;
    vec3 neighbour;  // the vertex before this one in the outline
};

// A vertex's range of hull_facets.
struct FacetRange {
    int first, count;
};

DECLARE_PTR(Shape, 16)
DECLARE_PTR(Surface, 16)
DECLARE_PTR(Geom, 16)
DECLARE_PTR(Asset, 16)
DECLARE_PTR(ShapeGroup, 4)
DECLARE_PTR(Bound, 16)
DECLARE_PTR(BoundPair, 16)
DECLARE_PTR(Pair, 16)
DECLARE_PTR(GridMember, 16)
DECLARE_PTR(PairParameters, 16)
DECLARE_PTR(HullVertex, 16)
DECLARE_PTR(HullEdge, 16)
DECLARE_PTR(HullFacet, 4)
DECLARE_PTR(FacetRange, 4)
DECLARE_PTR(HullFace, 4)

END_KERNEL_TYPES
#endif
