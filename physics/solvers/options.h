// The options of the constraint solvers, and what each solver asks of the stages before it.
#ifndef TRINE_PHYSICS_SOLVERS_OPTIONS_H
#define TRINE_PHYSICS_SOLVERS_OPTIONS_H

#include "compute/dialect/types.h"

BEGIN_KERNEL_TYPES

// The values of the public ContactMode.
CONST int MODE_ANCHORED = 0, MODE_COMFREE = 1, MODE_MUJOCO = 2;

// The public SimulationOptions has the same names, and their defaults.
struct SolverOptions {
    int mode;
    int sweeps;  // anchored's iterations
    float comfree_stiffness, comfree_damping;
};

// Whether shapes that are within SPECULATIVE_DISTANCE of their margin already make a contact.
HOST_FN bool uses_speculative_contacts(int mode) { return mode == MODE_ANCHORED; }

// Whether the solver reads the unconstrained acceleration, which costs a second factorisation of the inertia.
HOST_FN bool needs_qacc_smooth(int mode) { return mode != MODE_ANCHORED; }

// An island's Hessian is factored if its envelope has at most this many floats, as a dense one of 160 dofs has.
CONST int MAX_HESSIAN_FLOATS = 13120;

END_KERNEL_TYPES
#endif
