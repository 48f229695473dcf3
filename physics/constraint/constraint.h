// The constraint stage (mj_makeConstraint and mj_fwdConstraint): makes the rows of rows.h, and runs a solver on them.
//
// The mode `mujoco` is in newton/. To add a solver of fixed cost, give it a file in solvers/, a mode in
// solvers/options.h, and a line in forward_constraint.
#ifndef TRINE_PHYSICS_CONSTRAINT_CONSTRAINT_H
#define TRINE_PHYSICS_CONSTRAINT_CONSTRAINT_H

#include "physics/constraint/contact_jacobian.h"
#include "physics/constraint/contact_rows.h"
#include "physics/constraint/coordinate_jacobian.h"
#include "physics/coordinates/jacobian.h"
#include "physics/dynamics/inertia.h"
#include "physics/solvers/anchored.h"
#include "physics/solvers/comfree.h"
#include "physics/step/arena.h"
#ifdef NEWTON
#include "physics/newton/newton.h"
#endif

// `cached` is the number of contacts in the warm-start cache.
FN void make_constraints(int contacts, int cached) {
    ASSERT(contacts <= args.workspace.max_contacts && cached <= args.workspace.max_contacts);
    zero_padding(args.arena.coordinate_forces, coordinate_count());
    make_all_contact_rows(contacts, cached);
    if (unless_basic(MODEL.derived_count) > 0) whiten_derived_jacobians();
    whiten_contact_jacobians(contacts);
}

// Finds each row's force, and QACC. Returns false if the solver gave up. The modes of fixed cost give an explicit pass
// no rows.
#ifdef NEWTON
STAGE bool forward_constraint(int contacts, int /*cached*/, bool /*is_explicit*/) { return solve_newton(contacts); }
#else
STAGE bool forward_constraint(int contacts, int cached, bool is_explicit) {
    make_constraints(contacts, cached);
    if (solver_mode() == MODE_COMFREE) {
        solve_comfree(contacts, !is_explicit);
    } else {
        solve_anchored(contacts, !is_explicit);
    }
    return true;
}
#endif

#endif
