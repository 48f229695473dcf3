// The model as kernels read it. import/ fills these tables, and no step changes them.
// A quaternion is a vec4 whose w is the scalar part. Units are SI.
#ifndef TRINE_PHYSICS_TABLES_MODEL_TABLES_H
#define TRINE_PHYSICS_TABLES_MODEL_TABLES_H

#include "compute/kernels/bvh_node.h"
#include "physics/tables/actuators.h"
#include "physics/tables/colliders.h"
#include "physics/tables/sampled_shapes.h"
#include "physics/tables/sensors.h"

BEGIN_KERNEL_TYPES

// The tables that depend on model fields, and so may have a copy for each world. physics/update/ fills them.
// clang-format off
#define TRINE_VARIED_TABLES(X) \
    X(Frame, body_frames)  /* [body]: in its parent */ \
    X(Inertial, inertials) \
    X(Joint, joints) \
    X(Frame, frames) \
    X(Coordinate, coordinates) \
    X(float, inverse_weights)  /* [coordinate]: MuJoCo's invweight0 */ \
    X(DerivedCoordinate, derived_coordinates) \
    X(Actuator, actuators) \
    X(Muscle, muscles) \
    X(Shape, shapes) \
    X(Bound, bounds) \
    X(PairParameters, pair_parameters) \
    X(float, grid_scales)  /* just one: the grid's cells per metre */ \
    X(BvhNode, static_nodes)  /* the static tree, with its root first */
// clang-format on

#define TABLE_POINTER(type, name) CONST_PTR(type) name;
#define TABLE_INTEGER(type, name) int name;

// An integer for each of those tables.
struct TableIntegers {
    TRINE_VARIED_TABLES(TABLE_INTEGER)
};

// A BVH over the geoms that never move, if there are many. Collision and rays both search it.
struct StaticTree {
    int geom_count;   // its leaves, which are the first of geom_order
    int shape_count;  // the first shapes, which have no pairs but those that it gives
    int level_count;
    int parameter_set_count;  // a moving shape a and a static one b have tree_parameters[parameter_set_count * a + b]
    int first_key;            // of its pairs
    int unused;
};

// The broad phase's spatial hash. Its cubic cells are each as wide as the largest member.
struct GridShape {
    int member_count, parameter_set_count;
    int bucket_count;  // a power of two
    int first_moving;  // the members before it are all fixed, and so cannot touch each other
};

// The members of mjOption that only the mode `mujoco` reads.
struct ConstraintOptions {
    int elliptic;  // whether friction cones are elliptic, and not pyramidal
    int iterations, noslip_iterations;
    int warmstart, multiccd, nativeccd;  // flags
    float noslip_tolerance;
    int unused;
};

struct ModelTables {
    TRINE_VARIED_TABLES(TABLE_POINTER)

    CONST_PTR(Body) bodies;
    CONST_PTR(FrameSource) frame_sources;  // [frame]
    CONST_PTR(Site) sites;
    CONST_PTR(Tracker) cameras;
    CONST_PTR(Tracker) lights;
    CONST_PTR(FluidEllipsoid) fluid_ellipsoids;
    CONST_PTR(ScanStep) scan_steps;
    CONST_PTR(int) scan_rounds;  // where each round starts in scan_steps, and the last one ends
    CONST_PTR(Tree) trees;
    CONST_PTR(Dof) dofs;
    CONST_PTR(Ancestor) ancestors;
    CONST_PTR(uvec4) ancestor_pairs;  // the same memory, two to an element
    CONST_PTR(InertiaEntry) entries;  // the inertia's non-zeros, deepest rows first
    CONST_PTR(int) entry_levels;      // where each level of depth starts in `entries`, and the last one ends
    CONST_PTR(BlockColumn) inertia_columns;

    CONST_PTR(JacobianEntry) jacobian_entries;
    CONST_PTR(JacobianColumnEntry) jacobian_by_dof;
    CONST_PTR(TendonSegment) tendon_segments;
    CONST_PTR(int) actuators_by_coordinate;  // indices of actuators, sorted by their coordinate
    CONST_PTR(vec2) control_ranges;
    CONST_PTR(Controller) controllers;

    CONST_PTR(Geom) geoms;
    CONST_PTR(Asset) assets;
    CONST_PTR(int) geom_order;     // the static tree's leaves, and then the other geoms
    CONST_PTR(int) static_levels;  // where each level of depth starts in static_nodes, and the last one ends
    CONST_PTR(int) tree_parameters;
    CONST_PTR(int) explicit_pairs;  // [npair]: the row of pair_parameters that has its friction, or NONE
    CONST_PTR(ShapeGroup) groups;
    CONST_PTR(Surface) surfaces;
    CONST_PTR(BoundPair) bound_pairs;
    CONST_PTR(Pair) pairs;
    CONST_PTR(GridMember) grid_members;
    CONST_PTR(HullVertex) hull_vertices;
    CONST_PTR(HullEdge) hull_edges;
    CONST_PTR(HullEdge) hull_cells;      // cube maps from a direction to a vertex near the support point
    CONST_PTR(FacetRange) facet_ranges;  // [vertex]
    CONST_PTR(HullFacet) hull_facets;
    CONST_PTR(HullFace) hull_faces;
    CONST_PTR(vec3) hull_points;  // the outlines of faces and facets
    CONST_PTR(float) heights;     // m, of height fields
    CONST_PTR(SampledShape) sampled_shapes;
    CONST_PTR(ShellNode) shell_nodes;
    CONST_PTR(SdfBrick) sdf_bricks;
    CONST_PTR(SdfSample) sdf_samples;

    CONST_PTR(Sensor) sensors;
    CONST_PTR(ContactSensor) contact_sensors;
    CONST_PTR(DistanceSensor) distance_sensors;
    CONST_PTR(SensedPair) sensed_pairs;
    CONST_PTR(BvhNode) ray_nodes;
    CONST_PTR(vec3) ray_corners;

    TableIntegers strides;  // from one world's copy of a table to the next one's. Zero where all share a copy
    Envelope inertia_envelope;
    int nq, nv, na, nu, nmocap, nsensordata;
    int body_count, scan_round_count, tree_count, joint_count, entry_count, padded_entry_count, entry_level_count;
    int tendon_count, derived_count, nonzero_count, actuator_count, controller_count;
    int sensor_count, contact_sensor_count, distance_sensor_count, sensed_pair_count;
    int geom_count, mesh_count, material_count, camera_count, light_count, explicit_pair_count, group_count;
    int shape_count, bound_count, bound_pair_count, pair_count;
    GridShape grid;
    StaticTree static_tree;

    int has_torques;  // whether any contact has torsional or rolling friction
    int has_gravcomp, has_adhesion, has_fluid, has_tendon_armature;
    int limits_forces_late;  // whether there is a controller, or a tendon with an actuatorfrcrange
    ConstraintOptions constraints;

    float timestep;
    float damping_timestep;   // the timestep if joint damping is integrated implicitly; else zero
    float implicit_timestep;  // the same, for the damping of tendons, actuators and the fluid
    int integrator_stages;    // 4 under RK4, and otherwise 1
    int implicit_bias;        // whether the integrator is `implicit`
    int has_implicit_terms;   // whether the integrator takes any force implicitly, in any world
    int unused;
};

END_KERNEL_TYPES
#endif
