// The model as kernels read it. import/ fills these tables, and nothing changes them afterwards.
//
// Bodies and degrees of freedom are numbered depth first, as in MuJoCo, so a subtree is a range.
// A quaternion is a vec4 whose w is the scalar part. Units are SI.
#ifndef TRINE_PHYSICS_STEP_TABLES_H
#define TRINE_PHYSICS_STEP_TABLES_H

#include "compute/dialect/types.h"

BEGIN_KERNEL_TYPES

CONST int NONE = -1;
CONST float UNBOUNDED = 1e30f;

// Bodies and joints

struct ALIGNED Body {
    vec4 quat;  // in the parent's frame
    vec3 pos;
    int parent;
    int first_joint, joint_count;
    int mocap;                   // or NONE
    int tree;                    // or NONE, if no joint moves the body
    int first_link, link_count;  // the dofs that move it
    float inverse_weight;        // 1/kg: MuJoCo's translational body_invweight0
    int unused;
};

struct ALIGNED Inertial {
    vec4 quat;  // of the principal axes, in the body's frame
    vec3 pos;   // of the centre of mass
    float mass;
    vec3 moments;
    int tree;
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

// How a constraint row yields, from solref and solimp. See contact/softness.h.
struct ALIGNED Softness {
    float shallow, deep;  // the impedance r at no violation, and at the full width
    float inverse_width, midpoint, power;
    float rate;         // K / B, 1/s
    float give;         // 1 / (h B)
    float restitution;  // zero unless the row is bouncy
};

CONST int JOINT_FREE = 0, JOINT_BALL = 1, JOINT_SLIDE = 2, JOINT_HINGE = 3;

struct ALIGNED Joint {
    vec3 anchor;  // in the body's frame
    int kind;
    vec3 axis;
    float reference;  // the position at which a hinge or slide leaves its body where the model put it
    int qpos, dof;
    int first_actuator, actuator_count;
    float stiffness;
    float min_force, max_force;  // of all its actuators together
    float inverse_weight;        // MuJoCo's dof_invweight0
    float low, high;             // limits less their margin, or UNBOUNDED; a ball has only the high one
    int unused[2];
    Softness limit;
};

struct ALIGNED Dof {
    int first_link, link_count;  // its ancestors from the root down, ending with itself
    int column, end;             // entry (m, k) of the inertia, for k <= m < end, is at column + m - k
    int body, tree, joint;
    int slides;
    float armature, damping;
    float implicit_damping;  // what the integrator adds to the inertia
    float friction_loss;
};

// One ancestor of a dof m, and the address of entry (m, ancestor).
struct Link {
    int dof, entry;
};

// A structural non-zero of the inertia: `column` is `row` or one of its ancestors.
struct ALIGNED InertiaEntry {
    int row, column, address, unused;
};

// force = dot(gain, s) * control + dot(bias, s), with s = (1, length, velocity)
struct ALIGNED Actuator {
    vec3 gain;
    int control;
    vec3 bias;
    int unused;
    float min_control, max_control, min_force, max_force;
    float gear[8];  // one for each dof of its joint
};

CONST int SENSE_JOINT_POSITION = 0, SENSE_JOINT_VELOCITY = 1, SENSE_GYRO = 2, SENSE_VELOCIMETER = 3,
          SENSE_ACCELEROMETER = 4;

struct ALIGNED Sensor {
    vec4 quat;  // of the site, in its body's frame
    vec3 pos;
    float cutoff;
    int kind;
    int source;   // an index into qpos or qvel, or the site's body
    int address;  // in sensordata
    int unused;
};

// Collision

// In a pair the lower kind comes first.
CONST int SHAPE_PLANE = 0, SHAPE_SPHERE = 1, SHAPE_CAPSULE = 2, SHAPE_ELLIPSOID = 3, SHAPE_CYLINDER = 4, SHAPE_BOX = 5,
          SHAPE_HULL = 6;

// A convex core, centred on its frame and swollen by `radius`. A sphere's core is a point and a capsule's a segment.
struct ALIGNED Shape {
    vec3 size;  // half extents of the core
    float radius;
    int kind;
    int first_cell, cells_per_side;  // a hull's map from directions to nearly extreme vertices
    float scale;                     // the radius of a bounding sphere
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

struct ALIGNED Pair {
    int a, b, material, unused;
};

// Two geoms' contact parameters, combined.
struct ALIGNED Material {
    vec3 friction;  // sliding; then torsional and rolling, which are lengths
    int rows;       // condim
    Softness softness;
    float margin;
    int unused[3];
};

CONST float LOOK_AHEAD = 1e-3f;  // m; shapes this far beyond their margin already make a contact
CONST int MAX_FACE_POINTS = 8;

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

DECLARE_PTR(Body, 16)
DECLARE_PTR(Inertial, 16)
DECLARE_PTR(Branch, 16)
DECLARE_PTR(Tree, 16)
DECLARE_PTR(Joint, 16)
DECLARE_PTR(Dof, 16)
DECLARE_PTR(Link, 4)
DECLARE_PTR(InertiaEntry, 16)
DECLARE_PTR(Actuator, 16)
DECLARE_PTR(Sensor, 16)
DECLARE_PTR(Shape, 16)
DECLARE_PTR(Bound, 16)
DECLARE_PTR(BoundPair, 16)
DECLARE_PTR(Pair, 16)
DECLARE_PTR(Material, 16)
DECLARE_PTR(HullVertex, 16)
DECLARE_PTR(HullEdge, 16)
DECLARE_PTR(HullFace, 4)

struct ModelTables {
    CONST_PTR(Body) bodies;
    CONST_PTR(Inertial) inertials;
    CONST_PTR(Branch) branches;
    CONST_PTR(int) branch_levels;  // where each level starts in `branches`, and the last one ends
    CONST_PTR(Tree) trees;
    CONST_PTR(Joint) joints;
    CONST_PTR(float) qpos_spring;
    CONST_PTR(int) limited_balls;  // joints
    CONST_PTR(Dof) dofs;
    CONST_PTR(Link) links;
    CONST_PTR(InertiaEntry) entries;  // deepest rows first
    CONST_PTR(int) entry_levels;
    CONST_PTR(Actuator) actuators;  // grouped by joint
    CONST_PTR(Sensor) sensors;
    CONST_PTR(Shape) shapes;
    CONST_PTR(Bound) bounds;
    CONST_PTR(BoundPair) bound_pairs;
    CONST_PTR(Pair) pairs;
    CONST_PTR(Material) materials;
    CONST_PTR(HullVertex) hull_vertices;
    CONST_PTR(HullEdge) hull_edges;
    CONST_PTR(HullEdge) hull_cells;
    CONST_PTR(HullFace) hull_faces;
    CONST_PTR(vec3) hull_points;

    int nq, nv, nu, nmocap, nsensordata;
    int body_count, branch_level_count, tree_count, joint_count, limited_ball_count, entry_level_count, sensor_count;
    int bound_count, bound_pair_count, pair_count;
    int has_torques;  // whether any contact has torsional or rolling friction

    vec3 gravity;
    float timestep;
    float implicit_timestep;  // the same if actuators' velocity gains are integrated implicitly; else zero
    int sweeps;
};

END_KERNEL_TYPES
#endif
