// Bodies, joints and degrees of freedom (dofs). They are numbered depth first, as in MuJoCo, so a subtree is a range.
#ifndef TRINE_PHYSICS_TABLES_ARTICULATION_H
#define TRINE_PHYSICS_TABLES_ARTICULATION_H

#include "compute/dialect/types.h"

BEGIN_KERNEL_TYPES

CONST int NONE = -1;
CONST float UNBOUNDED = 1e30f;

struct ALIGNED Body {
    int parent;
    int first_joint, joint_count;
    int mocap;                           // or NONE
    int tree;                            // or NONE, if no joint moves the body
    int first_ancestor, ancestor_count;  // the dofs that move it, in `ancestors`
    int end;                             // one past the last body of its subtree
    int first_ellipsoid, ellipsoid_count;
    int root;         // its ancestor that is a child of the world
    int only_slides;  // whether it is a lone body on slides along its principal axes (MuJoCo's body_simple is 2)
    int first_dof;
    // A bit for each of its dofs, set on the last of a group: a hinge, a slide, three translations or three rotations.
    int group_ends;
    int unused[2];
};

// A frame that is fixed to a body: that of a child, a site, an equality's anchor or a geom.
struct ALIGNED Frame {
    vec4 quat;
    vec3 pos;
    int body;
};

// The kinds of object that have a frame. An anchor's id is the address of its position in eq_data, and a weld's frame
// has a quaternion after that.
CONST int FRAME_BODY = 0, FRAME_GEOM = 1, FRAME_SITE = 2, FRAME_INERTIAL = 3, FRAME_CAMERA = 4, FRAME_ANCHOR = 5,
          FRAME_WELD = 6;

// Where a frame lies among the model fields.
struct ALIGNED FrameSource {
    int kind, id, body;
    int unused;
};

struct ALIGNED Site {
    vec3 size;  // as in MuJoCo
    int kind;   // of shape
    int body;
    int unused[3];
};

// mjtCamLight
CONST int CAMLIGHT_FIXED = 0, CAMLIGHT_TRACK = 1, CAMLIGHT_TRACK_COM = 2, CAMLIGHT_TARGET_BODY = 3,
          CAMLIGHT_TARGET_COM = 4;

// How a camera or a light follows bodies, and a camera's sensor.
struct ALIGNED Tracker {
    int body, mode;
    int target;  // a body, or NONE
    int unused;
    vec2 resolution, sensor_size;
};

struct ALIGNED Inertial {
    vec4 quat;  // of the principal axes, in the body's frame
    vec3 pos;   // of the centre of mass
    float mass;
    vec3 moments;  // principal moments of inertia, kg m^2
    int tree;
};

// A geom under the ellipsoid fluid model. The coefficients are MuJoCo's fluidcoef.
struct ALIGNED FluidEllipsoid {
    vec3 added_mass;  // for unit density
    float blunt_drag;
    vec3 added_moments;
    float slender_drag;
    float angular_drag, kutta_lift, magnus_lift;
    int geom;
};

// One step of a prefix sum along the paths from the world outwards: the body's partial result is combined with that of
// an ancestor, which ends where the body's begins. The steps of one round are independent.
struct ScanStep {
    int body, ancestor;
};

// A kinematic tree: a body with joints and no moving ancestor, and all its descendants.
struct ALIGNED Tree {
    int root, end;  // the range of its bodies
    int free_dof;   // the first of the three rotational dofs, if it is a lone free body; else NONE
    int first_dof, end_of_dofs;
    int index_offset;  // from a dof to its index in the inertia's block matrix
    int unused[2];
};

CONST int JOINT_FREE = 0, JOINT_BALL = 1, JOINT_SLIDE = 2, JOINT_HINGE = 3;

struct ALIGNED Joint {
    vec3 anchor;  // in the body's frame
    int kind;
    vec3 axis;
    float reference;  // qpos0: the position at which a hinge or slide leaves its body where the model put it
    int qpos, dof;
    float stiffness;
    int actuator_gravcomp;  // whether its actuators' force limit also covers gravity compensation
};

// Sums over the inertia take four terms (a quad) in each iteration, with no test between them. So each dof's list of
// ancestors is padded to whole quads, and so is its column, where entry (m, k) has the place m % 4 in its quad. Padding
// points at NO_ENTRY, in a first quad that belongs to no column and stays zero.
CONST int QUAD = 4, NO_ENTRY = 0;

struct ALIGNED Dof {
    int first_ancestor, ancestor_count;  // in `ancestors`: from the root down, ending with the dof itself
    int column, end;  // its subtree's dofs are k <= m < end, and entry (m, k) of the inertia is at column + m - k
    int body, tree, joint;
    int slides;                        // whether it is a translation
    int qpos;                          // of its joint
    int first_nonzero, nonzero_count;  // in jacobian_by_dof
    int unused;
};

// A dof on the path from the root to a dof m, which may be m itself, and the address of the inertia's entry (m, dof).
struct Ancestor {
    int dof, entry;
};

// A structural non-zero of the inertia: `column` is `row` or one of its ancestors.
struct ALIGNED InertiaEntry {
    int row, column, address;
    int diagonal;  // the address of entry (row, row)
};

CONST int BLOCK_FLOATS = QUAD * QUAD;

// A column of a matrix of 4 x 4 blocks (newton/block_matrix.h). Rows and columns are counted in blocks.
struct ALIGNED BlockColumn {
    int origin;                                // where its block of row 0 would lie among the matrix's floats
    int end;                                   // one past its last row with a non-zero
    int first_of_component, end_of_component;  // the columns that are coupled to it
};

// The size of such a matrix.
struct Envelope {
    int blocks, floats;
    int largest_component;  // its blocks, or an upper bound
    int unused;
};

DECLARE_PTR(BlockColumn, 16)
DECLARE_PTR(Body, 16)
DECLARE_PTR(Frame, 16)
DECLARE_PTR(FrameSource, 16)
DECLARE_PTR(Site, 16)
DECLARE_PTR(Tracker, 16)
DECLARE_PTR(Inertial, 16)
DECLARE_PTR(FluidEllipsoid, 16)
DECLARE_PTR(ScanStep, 4)
DECLARE_PTR(Tree, 16)
DECLARE_PTR(Joint, 16)
DECLARE_PTR(Dof, 16)
DECLARE_PTR(Ancestor, 4)
DECLARE_PTR(InertiaEntry, 16)

END_KERNEL_TYPES
#endif
