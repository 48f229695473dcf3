// The arguments of the step's kernels and of the others that work on worlds. Every stage reads them as `args`.
#ifndef TRINE_PHYSICS_STEP_ARGUMENTS_H
#define TRINE_PHYSICS_STEP_ARGUMENTS_H

#include "physics/constraint/rows.h"
#include "physics/queries/arguments.h"
#include "physics/solvers/options.h"
#include "physics/step/arena_layout.h"
#include "physics/step/data.h"
#include "physics/step/output_request.h"
#include "physics/step/reset_states.h"
#include "physics/tables/model_fields.h"
#include "physics/tables/model_tables.h"
#include "physics/update/arguments.h"

BEGIN_KERNEL_TYPES

// Two members of the broad phase's grid whose bounding spheres overlap, with a > b.
struct Neighbours {
    int a, b;
};

DECLARE_PTR(Neighbours, 4)

CONST int FEW_TREES = 8;  // up to this many, trees get no contact lists (constraint/tree_contacts.h)

// Scratch arrays in device memory, which carry nothing from step to step. The first index of each is the world.
struct Workspace {
    // The broad phase:
    PTR(int) near_pairs;         // [pair]: indices of the model's pairs whose bodies' bounds overlap
    PTR(Pair) candidates;        // [max_candidates]: the pairs of shapes whose own bounds overlap
    PTR(int) buckets;            // [bucket]: the head of a linked list of grid members
    PTR(int) next_members;       // [member]: the links of those lists
    PTR(vec4) spheres;           // [member]: the centre and radius of its bounding sphere
    PTR(Neighbours) neighbours;  // [max_neighbours]
    PTR(vec4) separations;       // [sensed pair, 2]: the point midway and the distance; and the normal
    // Constraints:
    PTR(int) first_sides;       // [tree]: the head of a linked list of its contacts' sides
    PTR(int) next_sides;        // [contact, 2]: the links of those lists
    PTR(Contact) contacts;      // [max_contacts]
    PTR(ContactRows) rows;      // [max_contacts]
    PTR(vec4) row_quads;        // the same memory, as vec4s
    PTR(vec4) force_by_row;     // [contact, max_width]: the three force rows (constraint/contact_sparsity.h)
    PTR(vec4) torque_by_row;    // the same, of the three torque rows
    PTR(vec4) force_by_column;  // the same coefficients again, in compressed sparse columns
    PTR(vec4) torque_by_column;
    // In the mode `mujoco`, these take the place of `rows`:
    PTR(SoftContact) soft_contacts;  // [max_contacts]
    PTR(int) island_members;         // [coordinate + max_contacts]
    PTR(int) island_ranks;           // the same
    PTR(vec4) dense_jacobians;       // [dense_jacobian_quads]: see newton/dense_matrices.h

    int max_neighbours, max_candidates, max_contacts;
    int max_width;  // the most dofs that can move one contact, rounded up to ROW_STRIDE
    int dense_jacobian_quads, unused;
};

// The most coordinates, and contacts, for which a GPU keeps dense matrices; and the rows that precede M in the arena.
CONST int DENSE_SIZE = 32, DENSE_SHARED_ROWS = 3;

// Whole groups of eight columns, and an odd number of quads, so that the lanes' rows start in different banks.
HOST_FN int dense_stride(int dofs) { return ((dofs + 7) & -8) + QUAD; }

CONST int NOISE_PERIOD = 25;  // steps between draws of the control noise

// A schedule of controls, in which row i applies from step starts[i]. With no rows, each world keeps its ctrl.
struct ControlTable {
    CONST_PTR(int) starts;
    CONST_PTR(float) values;  // [row, nu] or [row, world, nu]
    int row_count, row_stride, world_stride;
    int first_row;  // in force at the launch's first step
    float noise;    // the amplitude of uniform noise that is added
    uint seed_low, seed_high;
    int first_world;  // added to a world's index for its noise, if the worlds are a part of a larger batch
};

// Linear feedback about a reference trajectory, which is added to the schedule's controls (control/feedback.h).
struct FeedbackTable {
    CONST_PTR(float) states;  // [step, nq + nv + na]
    CONST_PTR(float) gains;   // [step, nu, state_size]
    PTR(float) controls;      // [world, step, nu]: the sums
    int state_size;           // 2 nv + na; or 0, for no feedback
    int unused;
};

// The arguments of the kernels whose arenas are in device memory. See spread.h.
struct Spread {
    PTR(float) arenas;      // [world, arena size]
    PTR(vec4) arena_quads;  // the same memory, as vec4s
    PTR(int) tallies;       // [world, team]: the items that each team appends to the list being built
    PTR(int) totals;        // [world, phase]: the length of the list that the phase built
    int teams_per_world, phase_count;
    int phase;  // the phase that this launch runs; or NONE, to count a step's phases into tallies[0]
    int unused;
};

struct StepArgs {
    ModelTables model;
    ModelFields fields;
    DataArrays data;
    Workspace workspace;
    ControlTable controls;
    FeedbackTable feedback;
    ResetStates reset;
    OutputRequest outputs;
    Spread spread;
    Queries queries;
    Updates updates;
    SolverOptions solver;
    ArenaLayout arena;
    int first_world, end_world;  // the launch's worlds. A block's last teams may lie beyond the end
    int first_step, steps;       // the number of steps taken before this launch, and the number that it takes
    int read_only;               // whether the launch only computes outputs, and stores no state
    int pushed;                  // whether qfrc_applied or xfrc_applied may be non-zero
    int shows_nan;  // whether a world that diverges gets a state of NaNs, and goes on once that is rewritten
    int unused[2];
};

END_KERNEL_TYPES

#ifdef KERNEL_BODY
LARGE_ARGUMENTS(StepArgs)
#endif

#endif
