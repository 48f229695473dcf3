// The model as kernels read it. import/ fills these tables, and no step changes them.
// A quaternion is a vec4 whose w is the scalar part. Units are SI.
#ifndef TRINE_PHYSICS_STEP_TABLES_H
#define TRINE_PHYSICS_STEP_TABLES_H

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

// A hash of cubic cells, each as wide as the largest member.
struct GridShape {
    int member_count, finish_count;
    int bucket_count;  // a power of two
    float cells_per_metre;
};

struct ModelTables {
    CONST_PTR(vec3) gravity;
    CONST_PTR(Body) bodies;
    CONST_PTR(Inertial) inertials;
    CONST_PTR(Foil) foils;
    CONST_PTR(Frame) frames;
    CONST_PTR(Frame) sites;
    CONST_PTR(Branch) branches;
    CONST_PTR(int) branch_levels;  // where each level starts in `branches`, and the last one ends
    CONST_PTR(Tree) trees;
    CONST_PTR(Joint) joints;
    CONST_PTR(float) qpos_spring;
    CONST_PTR(Dof) dofs;
    CONST_PTR(float) dampings;
    CONST_PTR(Link) links;
    CONST_PTR(uvec4) link_pairs;      // the same memory
    CONST_PTR(InertiaEntry) entries;  // deepest rows first
    CONST_PTR(int) entry_levels;

    CONST_PTR(Coordinate) coordinates;
    CONST_PTR(Lever) levers;
    CONST_PTR(Arm) arms;
    CONST_PTR(ArmOfDof) arms_by_dof;
    CONST_PTR(Span) spans;
    CONST_PTR(Coupling) couplings;
    CONST_PTR(Actuator) actuators;
    CONST_PTR(int) drives;  // actuators, by coordinate
    CONST_PTR(Muscle) muscles;

    CONST_PTR(Shape) shapes;
    CONST_PTR(Surface) surfaces;
    CONST_PTR(Bound) bounds;
    CONST_PTR(BoundPair) bound_pairs;
    CONST_PTR(Pair) pairs;
    CONST_PTR(GridMember) grid_members;
    CONST_PTR(Material) materials;
    CONST_PTR(HullVertex) hull_vertices;
    CONST_PTR(HullEdge) hull_edges;
    CONST_PTR(HullEdge) hull_cells;
    CONST_PTR(HullFace) hull_faces;
    CONST_PTR(vec3) hull_points;
    CONST_PTR(float) heights;

    CONST_PTR(Sensor) sensors;
    CONST_PTR(Target) targets;
    CONST_PTR(RayNode) ray_nodes;
    CONST_PTR(vec3) ray_corners;

    Strides strides;
    int nq, nv, na, nu, nmocap, nsensordata;
    int body_count, branch_level_count, tree_count, joint_count, entry_count, entry_room, entry_level_count;
    int tendon_count, lever_count, arm_count, sensor_count, target_count;
    int shape_count, bound_count, bound_pair_count, pair_count;
    GridShape grid;

    int has_torques;  // whether any contact has torsional or rolling friction
    int has_compensation, has_adhesion, has_fluid;
    Fluid fluid;
    vec3 magnetic_field;

    float timestep;
    float damping_timestep;   // the same if joint damping is integrated implicitly; else zero
    float implicit_timestep;  // the same for tendons, actuators and the fluid
    int runge_kutta, implicit_bias;
    int unused;
};

END_KERNEL_TYPES
#endif
