// What the step kernel is given: the model, the worlds' state, and room to work.
#ifndef TRINE_PHYSICS_STEP_ARGUMENTS_H
#define TRINE_PHYSICS_STEP_ARGUMENTS_H

#include "physics/step/data.h"
#include "physics/step/output_request.h"
#include "physics/step/reset_states.h"
#include "physics/step/tables.h"

BEGIN_KERNEL_TYPES

// Offsets, in floats, into one world's arena. Spatial vectors are about the origin of their tree.
struct Layout {
    // Kept from step to step.
    int qpos, qvel, act, ctrl;
    int row_forces;  // [coordinate, 2]: friction, and limit or equality

    // Kept for a step.
    int poses;               // [body]
    int origins;             // [tree]: the centre of mass of its root
    int motions;             // [dof]: the spatial velocity that unit speed gives
    int velocities;          // [body]
    int bias_accelerations;  // [body]: with no joint acceleration, and the world falling upwards
    int levers;              // [lever, 4]: length, speed, force and damping
    int arms;                // [arm]
    int actuators;           // [actuator, 2]: force and damping
    int activation_rates;    // [activation]
    int actuations;          // [coordinate]
    int smooth_forces;       // [dof]: actuator, passive and applied, less bias
    int whitener;            // [entry]: G^-1
    int accelerations;       // [dof]
    int predicted;           // [dof]: comfree's velocity without constraints
    int lower, upper;        // [entry]: for the implicit integrator
    int start_qpos, start_qvel, start_act, mean_qvel, mean_qacc, mean_rates, travel;  // for RK4

    // The three groups below share one space. Collision:
    int bound_poses;  // [bound]
    // Dynamics:
    int subtrees;       // [body]: inertia and bias force
    int drags;          // [body]: the fluid's damping, along its principal axes
    int momenta;        // [dof]: of its subtree, at unit speed
    int dampings;       // [dof]: implicit, times the step
    int factor;         // [entry]
    int inverse_roots;  // [dof]: 1 / G[k][k]
    // Constraints:
    int coordinate_rows;  // [coordinate]
    int loads;            // [coordinate]: trial forces, and a dof's smooth force
    int whitened_arms;    // [arm]
    int whitened_loads;   // [dof]: G^-1 times the loads
    int whitened_total;   // [dof]: the same, with the contacts' trial forces
    int columns;          // [dof + 1]: where each column of Y starts
    int trial_forces;     // [contact, 3]
    int trial_torques;    // [contact, 3], if the model has torques

    int size;
};

// Two grid members, the later one first.
struct Neighbours {
    int a, b;
};

// The body of shape a is pushed against the normal, and b's along it.
struct ALIGNED Contact {
    Pair pair;
    vec3 position;
    float violation;  // distance less margin
    vec3 normal;
    float inverse_weight;
    int first_link_a, link_count_a, first_link_b, link_count_b;
    int common_links;            // at the front of both chains
    int rows;                    // zero for one that only adhesion feels
    int last_dof_a, last_dof_b;  // of the chains, or NONE
};

// A contact's rows, in its own frame: the normal, then two tangents. Forces along them, then torques about them.
struct ALIGNED ContactRows {
    vec3 force;
    int width;  // non-zeros in each row of Y
    vec3 bias;
    float compliance;  // of the normal row; zero marks an impact
    vec4 gain;         // 1 / (A + R): normal, sliding, torsional, rolling
    vec3 friction;
    int unused;
    vec3 torque;
    int unused_2;
    vec3 torque_bias;
    int unused_3;
};

CONST int ROW_STRIDE = 3;  // a row of Y is padded with zeros to a multiple of this, and is summed so many at a time

DECLARE_PTR(Neighbours, 4)
DECLARE_PTR(Contact, 16)
DECLARE_PTR(ContactRows, 16)

CONST int FEW_TREES = 8;  // up to this many, each dof looks through all contacts for its own

// Arrays that mean nothing between steps. The first index of each is the world.
struct Workspace {
    PTR(int) near_pairs;
    PTR(Pair) candidates;
    PTR(int) buckets;  // each starts a list of grid members
    PTR(int) next_members;
    PTR(vec4) spheres;
    PTR(Neighbours) neighbours;
    PTR(int) first_sides;  // for each tree, a list of 2 contact + side
    PTR(int) next_sides;
    PTR(Contact) contacts;
    PTR(ContactRows) rows;
    PTR(vec4) row_quads;     // the same memory
    PTR(vec4) force_by_row;  // [contact, max_width]: the coefficients of whiten.h
    PTR(vec4) torque_by_row;
    PTR(vec4) force_by_column;  // packed
    PTR(vec4) torque_by_column;

    int max_neighbours, max_candidates, max_contacts, max_width;
};

CONST int NOISE_PERIOD = 25;  // steps between draws

// Row i holds from step starts[i]. With no rows, each world's ctrl holds.
struct ControlTable {
    CONST_PTR(int) starts;
    CONST_PTR(float) values;  // [row, nu] or [row, world, nu]
    int row_count, row_stride, world_stride;
    int first_row;  // in force at the launch's first step
    float noise;
    uint seed_low, seed_high;
    int first_world;  // as the noise counts them
};

struct Solver {
    int sweeps;
    int comfree;
    float comfree_stiffness, comfree_damping;
};

// For worlds that are spread over wide teams. See spread.h.
struct Spread {
    PTR(float) arenas;
    PTR(vec4) arena_quads;  // the same memory
    PTR(int) tallies;       // [world, team]
    PTR(int) totals;        // [world, stage]
    int teams_per_world, stage_count;
    int stage;  // the one to run; or NONE, to count them into tallies[0]
    int unused;
};

struct StepArgs {
    ModelTables model;
    DataArrays data;
    Workspace workspace;
    ControlTable controls;
    ResetStates reset;
    OutputRequest outputs;
    Spread spread;
    Solver solver;
    Layout arena;
    int first_world, end_world;  // a crew may have teams beyond the end
    int first_step, steps;
    int read_only;  // it changes no state
    int pushed;     // whether any force has been applied
};

END_KERNEL_TYPES
#endif
