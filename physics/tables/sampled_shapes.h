// Shapes as collision with a signed distance field (SDF) sees them: as a point shell, which is a set of points on the
// surface, and as a sparse SDF of their own if they are meshes.
#ifndef TRINE_PHYSICS_TABLES_SAMPLED_SHAPES_H
#define TRINE_PHYSICS_TABLES_SAMPLED_SHAPES_H

#include "compute/dialect/types.h"

BEGIN_KERNEL_TYPES

CONST int BRICK_CELLS = 8, BRICK_NODES = BRICK_CELLS + 1;  // along a side of a brick, which is a cube of voxels
CONST float MAX_SHELL_SPACING = 1.5f;  // voxels. A finer shell finds everything that an SDF resolves
CONST float BAND_VOXELS = 2.0f;        // how far an SDF's band extends beyond the reach of any contact

CONST float SAMPLE_STEPS = 1024.0f;  // in a voxel, and in a unit gradient

// The gradient and the signed distance, as four 16-bit integers. A longer distance is clamped.
struct SdfSample {
    uint gradient_xy, z_and_distance;
};

// Only bricks near the surface have samples at their nodes.
struct SdfBrick {
    SdfSample centre;
    int first_sample;  // of [z, y, x] in sdf_samples; or negative
};

// A node of a point shell's tree of bounding spheres. The nodes are in depth-first order.
struct ALIGNED ShellNode {
    vec3 point;
    float radius;  // a leaf's is how far it may slide on a curved surface
    vec3 normal;   // a leaf's, outwards
    int next;      // the node after this one's subtree
};

struct ALIGNED SampledShape {
    vec3 extent;  // half extents, when the shell was made
    float spacing;
    int first_node, end_node;  // in shell_nodes. A plane has none
    float voxel;               // this and the rest describe the SDF
    float band;                // the distance from the surface within which bricks have samples
    vec3 low;                  // the grid's corner
    int first_brick;           // of [z, y, x] in sdf_bricks
    int columns, rows, layers;
    int unused;
};

DECLARE_PTR(SdfSample, 4)
DECLARE_PTR(SdfBrick, 4)
DECLARE_PTR(ShellNode, 16)
DECLARE_PTR(SampledShape, 16)

END_KERNEL_TYPES

#endif
