// Where each array lies in a world's arena: the block of floats in which the stages of a step work.
// arena_layout() in physics/layout.cpp fills this in. Arrays that mjData also has keep its names.
#ifndef TRINE_PHYSICS_STEP_ARENA_LAYOUT_H
#define TRINE_PHYSICS_STEP_ARENA_LAYOUT_H

#include "compute/dialect/types.h"

BEGIN_KERNEL_TYPES

// Offsets in floats, each a multiple of 4. A pose or a spatial vector takes 8 floats. Spatial vectors are in world
// axes, about the origin of their kinematic tree.
//
// Coordinates are the dofs and then the derived coordinates: tendon and transmission lengths, ball joints' angles, and
// the rows of equalities' errors (tables/coordinates.h). An inertia entry is a structural non-zero of M's triangle.
struct ArenaLayout {
    // The state, which lasts from step to step:
    int qpos, qvel, act, ctrl;
    // [coordinate, 2]: the warm start. In the mode `mujoco`, each dof's last qacc and the remainder of its qpos. In the
    // others it is the same memory as row_forces, which so outlasts a step.
    int solver_state;

    // These last for one pass:
    int row_forces;           // [coordinate, 2]: the friction-loss force and the limit or equality force, in N or N m
    int body_poses;           // [body] poses: xpos and xquat
    int tree_origins;         // [tree, 4]: the centre of mass of the tree's root body
    int cdof;                 // [dof] spatial: the velocity that a unit qvel of the dof gives
    int cvel;                 // [body] spatial: velocity
    int cacc_bias;            // [body] spatial: the acceleration at qacc = 0, less gravity
    int derived_coordinates;  // [derived, 4]: length, velocity, passive force, and timestep * damping
    int jacobian;             // [non-zero] of the derived coordinates' sparse Jacobian
    int actuators;            // [actuator, 2]: force, and minus its derivative by velocity
    int act_dot;              // [activation]
    int qfrc_actuator;        // [coordinate]
    int qfrc_smooth;          // [dof]: actuator, passive and applied forces, less the bias force
    int qacc;                 // [dof]
    int qacc_smooth;          // [dof]: the acceleration without constraints, if the solver needs it
    int snapshot_size;        // the arrays so far, from which outputs/ computes its fields
    int motor_velocities;     // [controller]: of its transmission
    int inverse_factor;       // [inertia entry]: the inverse Cholesky factor G^-1 of the inertia
    int inertia;              // [inertia entry]: M without damping, in the mode `mujoco`
    int lower, upper;         // [inertia entry]: the LU factors of the `implicit` integrator

    // For RK4: the state at the step's start, the weighted sums of the stages' rates, and the velocity that takes
    // qpos from the start to the next stage.
    int start_qpos, start_qvel, start_act, mean_qvel, mean_qacc, mean_act_dot, stage_qvel;

    // The three groups below overlap in memory, since each is dead before the next is written. The mode `mujoco`
    // factors the inertia again after its constraints, and so keeps fluid_dampings and implicit_dampings apart.
    // It has `factor` and its inverse only for NoSlip, in the last group. Collision:
    int bound_poses;  // [bound] poses, but for the static tree's shapes
    // Smooth forces and factorisation:
    int composite_bodies;   // [body, 16]: the inertia and bias force of the body's subtree
    int fluid_dampings;     // [body] spatial: the fluid's damping, along the body's principal axes
    int dof_momenta;        // [dof] spatial: the composite inertia times cdof
    int implicit_dampings;  // [dof]: timestep * the damping that is integrated implicitly
    int factor;             // [inertia entry]: the Cholesky factor G, off its diagonal
    int inverse_diagonal;   // [dof]: 1 / G[k][k]
    // Constraints (see constraint/rows.h):
    int coordinate_rows;    // [coordinate, 8]: CoordinateRows
    int coordinate_forces;  // [coordinate]: the trial forces of its rows, plus qfrc_smooth for a dof
    int whitened_jacobian;  // [non-zero]: the derived coordinates' rows of Y
    int whitened_forces;    // [dof]: the part of z that comes from coordinate_forces
    int whitened_qacc;      // [dof]: z = G' qacc
    int column_starts;      // [dof + 1]: where each column of the contacts' Jacobian starts
    int trial_forces;       // [contact, 3]
    int trial_torques;      // [contact, 3], if the model has torsional or rolling friction
    // Constraints in the mode `mujoco` (see newton/). Of the arrays above, it has coordinate_rows, as ScalarRows;
    // coordinate_forces, without qfrc_smooth; column_starts; and for NoSlip, whitened_jacobian and whitened_qacc.
    int tree_islands;           // [tree]: its island, or NONE
    int island_starts;          // [3 tree + 1]: where each island's dofs, derived coordinates and contacts start
    int coordinate_curvatures;  // [coordinate]: the second derivative of its rows' cost
    int inverse_inertias;       // [dof]: an estimate of the diagonal of M^-1
    int imbalance;              // [dof]: M qacc - qfrc_smooth
    int gradient;               // [dof]
    int search;                 // [coordinate]: the search direction p, and then J p of the derived coordinates
    int inertia_search;         // [dof]: M p
    int cg_solution;            // [dof]: the iterate of conjugate gradients
    int cg_residual;            // [dof]
    // The block system, which the acceleration and integration stages of that mode use too:
    int dof_indices;       // [dof]: its index in the system of newton/block_matrix.h
    int column_addresses;  // [dof]: where its column lies there
    int block_columns;     // [block, 4]: BlockColumn
    int blocks;            // the matrix's envelope
    int diagonal;          // [index]: LEAST_PIVOT_AT
    int rhs, solution;     // [index]

    int size;  // of the whole arena
};

END_KERNEL_TYPES

#endif
