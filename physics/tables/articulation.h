// Bodies, joints and degrees of freedom. They are numbered depth first, as in MuJoCo, so a subtree is a range.
#ifndef TRINE_PHYSICS_TABLES_ARTICULATION_H
#define TRINE_PHYSICS_TABLES_ARTICULATION_H

#include "compute/dialect/types.h"

BEGIN_KERNEL_TYPES

CONST int NONE = -1;
CONST float UNBOUNDED = 1e30f;

struct ALIGNED Body {
    vec4 quat;  // in the parent's frame
    vec3 pos;
    int parent;
    int first_joint, joint_count;
    int mocap;                   // or NONE
    int tree;                    // or NONE, if no joint moves the body
    int first_link, link_count;  // the dofs that move it
    float inverse_weight;        // 1/kg: MuJoCo's translational body_invweight0
    int end;                     // of its subtree
    float compensation;          // the share of its weight that is lifted
    int first_foil, foil_count;
    int unused;
};

// A place on a body: a site, an anchor, or a geom's frame.
struct ALIGNED Frame {
    vec4 quat;
    vec3 pos;
    int body;
};

struct ALIGNED Inertial {
    vec4 quat;  // of the principal axes, in the body's frame
    vec3 pos;   // of the centre of mass
    float mass;
    vec3 moments;
    int tree;
};

// A geom that meets the fluid as an ellipsoid. The coefficients are MuJoCo's fluidcoef.
struct ALIGNED Foil {
    Frame frame;
    vec3 radii;
    float blunt_drag;
    vec3 added_mass;  // for unit density
    float slender_drag;
    vec3 added_moments;
    float angular_drag;
    float kutta_lift, magnus_lift;
    int unused[2];
};

// A body's place in the walk from the world outwards, which takes one level of depth at a time.
struct ALIGNED Branch {
    int body, parent, first_dof;
    int group_ends;  // a bit for each dof, set on the last of a hinge, a slide, or three that move as one
};

struct ALIGNED Tree {
    int root, end;  // its bodies
    int free_dof;   // the first of the three rotational dofs, if it is a lone free body; else NONE
    int unused;
};

CONST int JOINT_FREE = 0, JOINT_BALL = 1, JOINT_SLIDE = 2, JOINT_HINGE = 3;

struct ALIGNED Joint {
    vec3 anchor;  // in the body's frame
    int kind;
    vec3 axis;
    float reference;  // the position at which a hinge or slide leaves its body where the model put it
    int qpos, dof;
    float stiffness;
    int compensates;  // whether its actuators' force limit also covers gravity compensation
};

// Sums over the inertia take four terms in a trip, with no test between them. So each dof's links are padded to whole
// quads, and so is its column, in which entry (m, k) has the place in its quad that m has. The first quad is no
// column's.
CONST int QUAD = 4, NO_ENTRY = 0;

struct ALIGNED Dof {
    int first_link, link_count;  // its ancestors from the root down, ending with itself
    int column, end;             // entry (m, k) of the inertia, for k <= m < end, is at column + m - k
    int body, tree, joint;
    int slides;
    int qpos;  // of its joint
    float armature;
    int first_arm, arm_count;  // in arms_by_dof
};

// One ancestor of a dof m, and the address of entry (m, ancestor).
struct Link {
    int dof, entry;
};

// A structural non-zero of the inertia: `column` is `row` or one of its ancestors.
struct ALIGNED InertiaEntry {
    int row, column, address;
    int diagonal;  // the address of entry (row, row)
};

DECLARE_PTR(Body, 16)
DECLARE_PTR(Frame, 16)
DECLARE_PTR(Inertial, 16)
DECLARE_PTR(Foil, 16)
DECLARE_PTR(Branch, 16)
DECLARE_PTR(Tree, 16)
DECLARE_PTR(Joint, 16)
DECLARE_PTR(Dof, 16)
DECLARE_PTR(Link, 4)
DECLARE_PTR(InertiaEntry, 16)

END_KERNEL_TYPES
#endif
