// The model as kernels read it. import/ fills these tables, and no step changes them.
// A quaternion is a vec4 whose w is the scalar part. Units are SI.
#ifndef TRINE_PHYSICS_TABLES_MODEL_TABLES_H
#define TRINE_PHYSICS_TABLES_MODEL_TABLES_H

#include "physics/tables/colliders.h"
#include "physics/tables/sensors.h"

BEGIN_KERNEL_TYPES

// From one world's copy of a table to the next one's. Zero where all worlds share a copy.
struct Strides {
    int gravity, inertials, dampings, actuators, shapes, surfaces, bounds, targets;
};

struct Fluid {
    vec3 wind;
    float density, viscosity;
};

// The broad phase's spatial hash. Its cubic cells are each as wide as the largest member.
struct GridShape {
    int member_count, parameter_set_count;
    int bucket_count;  // a power of two
    float cells_per_metre;
    int first_moving;  // the members before it are all fixed, and so cannot touch each other
    int unused;
};

// The members of mjOption that only the mode `mujoco` reads.
struct ConstraintOptions {
    int elliptic;  // whether friction cones are elliptic, and not pyramidal
    int iterations, noslip_iterations;
    int warmstart, multiccd, nativeccd;  // flags
    float impratio, tolerance, noslip_tolerance;
    int unused;
};

struct ModelTables {
    CONST_PTR(vec3) gravity;
    CONST_PTR(Body) bodies;
    CONST_PTR(Inertial) inertials;
    CONST_PTR(FluidEllipsoid) fluid_ellipsoids;
    CONST_PTR(Frame) frames;
    CONST_PTR(Frame) sites;
    CONST_PTR(TreeEdge) tree_edges;
    CONST_PTR(int) edge_levels;  // where each level of depth starts in tree_edges, and the last one ends
    CONST_PTR(Tree) trees;
    CONST_PTR(Joint) joints;
    CONST_PTR(float) qpos_spring;
    CONST_PTR(Dof) dofs;
    CONST_PTR(float) dampings;
    CONST_PTR(Ancestor) ancestors;
    CONST_PTR(uvec4) ancestor_pairs;  // the same memory, two to an element
    CONST_PTR(InertiaEntry) entries;  // the inertia's non-zeros, deepest rows first
    CONST_PTR(int) entry_levels;      // where each level of depth starts in `entries`, and the last one ends
    CONST_PTR(BlockColumn) inertia_columns;

    CONST_PTR(Coordinate) coordinates;
    CONST_PTR(DerivedCoordinate) derived_coordinates;
    CONST_PTR(JacobianEntry) jacobian_entries;
    CONST_PTR(JacobianColumnEntry) jacobian_by_dof;
    CONST_PTR(TendonSegment) tendon_segments;
    CONST_PTR(Coupling) couplings;
    CONST_PTR(Actuator) actuators;
    CONST_PTR(int) actuators_by_coordinate;  // indices of actuators, sorted by their coordinate
    CONST_PTR(Muscle) muscles;

    CONST_PTR(Shape) shapes;
    CONST_PTR(Surface) surfaces;
    CONST_PTR(Bound) bounds;
    CONST_PTR(BoundPair) bound_pairs;
    CONST_PTR(Pair) pairs;
    CONST_PTR(GridMember) grid_members;
    CONST_PTR(PairParameters) pair_parameters;
    CONST_PTR(HullVertex) hull_vertices;
    CONST_PTR(HullEdge) hull_edges;
    CONST_PTR(HullEdge) hull_cells;      // cube maps from a direction to a vertex near the support point
    CONST_PTR(FacetRange) facet_ranges;  // [vertex]
    CONST_PTR(HullFacet) hull_facets;
    CONST_PTR(HullFace) hull_faces;
    CONST_PTR(vec3) hull_points;  // the outlines of faces and facets
    CONST_PTR(float) heights;     // m, of height fields

    CONST_PTR(Sensor) sensors;
    CONST_PTR(Target) targets;
    CONST_PTR(BvhNode) ray_nodes;
    CONST_PTR(vec3) ray_corners;

    Strides strides;
    Envelope inertia_envelope;
    int nq, nv, na, nu, nmocap, nsensordata;
    int body_count, edge_level_count, tree_count, joint_count, entry_count, padded_entry_count, entry_level_count;
    int tendon_count, derived_count, nonzero_count, sensor_count, target_count;
    int shape_count, bound_count, bound_pair_count, pair_count;
    GridShape grid;

    int has_torques;  // whether any contact has torsional or rolling friction
    int has_gravcomp, has_adhesion, has_fluid;
    Fluid fluid;
    vec3 magnetic_field;
    ConstraintOptions constraints;

    float timestep;
    float damping_timestep;   // the timestep if joint damping is integrated implicitly; else zero
    float implicit_timestep;  // the same, for the damping of tendons, actuators and the fluid
    int integrator_stages;    // 4 under RK4, and otherwise 1
    int implicit_bias;        // whether the integrator is `implicit`
    int has_implicit_terms;   // whether the integrator takes any force implicitly, in any world
};

END_KERNEL_TYPES
#endif
