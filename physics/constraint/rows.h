// Constraint rows, as every solver sees them.
//
// A row is one scalar constraint. It has a Jacobian J, a violation (the signed distance less the margin: negative in
// penetration), a velocity J qvel, solref and solimp (SolParams), an inverse weight, and bounds on its force f.
//
//     Rows              Forces                      Described by
//     contact           in the friction cone        Contact and ContactRows; there are `condim` of them
//     limit, equality   f >= 0; unbounded           limit_row() and Coordinate, in coordinate_rows.h
//     friction loss     |f| <= frictionloss         Coordinate
//
// The mode `mujoco` solves for qacc, with the plain Jacobian (newton/newton.h). The others solve for f. With
// the Cholesky factorisation M = G G', they store Jacobians whitened, as Y = J G^-T (MuJoCo's efc_Y). So
//
//     J M^-1 J' = Y Y'        z = G^-1 qfrc_smooth + Y' f        J qacc = Y z        qacc = G^-T z
//
// A solver evaluates these with f set to its trial forces (its current estimate), and ends by storing each row's force,
// and qacc. M includes any implicit damping, and ' is the transpose.
#ifndef TRINE_PHYSICS_CONSTRAINT_ROWS_H
#define TRINE_PHYSICS_CONSTRAINT_ROWS_H

#include "physics/tables/colliders.h"

BEGIN_KERNEL_TYPES

// One contact point. Collision sets the first four members, and describe_contact the rest.
struct ALIGNED Contact {
    Pair pair;
    vec3 position;    // m, in the world, midway between the surfaces
    float violation;  // m: the signed distance less the margin
    vec3 normal;      // from shape a to shape b. The contact's force acts on b, and its opposite on a
    float inverse_weight;
    int first_ancestor_a, ancestor_count_a, first_ancestor_b, ancestor_count_b;  // the dofs that move each body
    int common_ancestors;        // the dofs that move both, which begin both lists
    int condim;                  // zero for a contact that only adhesion acts on
    int last_dof_a, last_dof_b;  // of each list, or NONE
};

// A contact's rows, in its own frame: forces along the normal and two tangents, then torques about them.
struct ALIGNED ContactRows {
    vec3 force;        // N: at first the warm start, and in the end the solution
    int width;         // non-zeros in each row of Y
    vec3 bias;         // at first J qvel, m/s. The anchored solver makes it (J qvel + kappa phi) / h, m/s^2
    float compliance;  // the normal row's regulariser R, set by the solver. If zero, the force is not warm-started
    vec4 gain;         // the solver's step lengths for the normal, sliding, torsional and rolling rows
    vec3 friction;     // coefficients: sliding, torsional (m), rolling (m)
    int unused;
    vec3 torque;  // N m, as `force`
    int unused_2;
    vec3 torque_bias;  // as `bias`
    int unused_3;
};

// A contact's rows in the mode `mujoco`. An array holds the force rows and then the torque rows, in the contact's
// frame. newton/contact_cost.h defines the terms.
struct ALIGNED SoftContact {
    vec4 tangent;      // the frame's second axis
    vec4 friction[2];  // each row's coefficient. The two w hold the constraint mass D, and the regularised mu
    vec4 residual[2];  // J qacc - aref
    vec4 rate[2];      // J p, for the search direction p
    vec4 force[2];     // on shape b's body, N and N m
    vec4 diagonal[2], border[2];  // the Hessian of its cost. The first w of `border` holds its coupling
    int tree_a, tree_b;
    int width;  // non-zeros in each row of J
    int unused;
};

CONST int ROW_STRIDE = 3;  // a row of Y is padded with zeros to a multiple of this, and summed this many at a time

DECLARE_PTR(Contact, 16)
DECLARE_PTR(ContactRows, 16)
DECLARE_PTR(SoftContact, 16)

END_KERNEL_TYPES

#endif
