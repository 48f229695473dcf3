// What the step kernel is given: the model, the worlds' state, and room to work.
#ifndef TRINE_PHYSICS_STEP_ARGUMENTS_H
#define TRINE_PHYSICS_STEP_ARGUMENTS_H

#include "physics/step/tables.h"

BEGIN_KERNEL_TYPES

// Offsets, in floats, into one world's arena. Spatial vectors are about the origin of their tree.
struct Layout {
    // Kept from step to step.
    int qpos, qvel, ctrl;
    int joint_forces;  // [dof, 2]: friction and limit

    // Kept for a step.
    int poses;               // [body]
    int origins;             // [tree]: the centre of mass of its root
    int motions;             // [dof]: the spatial velocity that unit speed gives
    int velocities;          // [body]
    int bias_accelerations;  // [body]: with no joint acceleration, and the world falling upwards
    int smooth_forces;       // [dof]: actuator and passive, less bias
    int whitener;            // [entry]: G^-1

    // The three groups below share one space. Dynamics:
    int subtrees;       // [body]: inertia and bias force
    int momenta;        // [dof]: of its subtree, at unit speed
    int added_inertia;  // [dof]: armature and implicit damping
    int factor;         // [entry]
    int inverse_roots;  // [dof]: 1 / sqrt(D)
    // Collision:
    int bound_poses;  // [bound]
    // Constraints:
    int joint_rows;      // [dof]
    int joint_loads;     // [dof]: smooth force plus trial joint forces
    int whitened_loads;  // [dof]: G^-1 times that
    int whitened_total;  // [dof]: the same, with the contacts' trial forces
    int accelerations;   // [dof]
    int columns;         // [dof + 1]: where each column of Y starts
    int trial_forces;    // [contact, 3]
    int trial_torques;   // [contact, 3], if the model has torques

    int size;
};

// A point contact, or a ball joint at its limit. A's side is pushed against the normal and B's along it.
struct ALIGNED Contact {
    vec3 position;
    int pair;  // a ball's is pair_count plus its joint; contacts are in order of this
    vec3 normal;
    float violation;  // distance less margin
    int first_link_a, link_count_a, first_link_b, link_count_b;
    int common_links;  // at the front of both chains
    int rows;
    float inverse_weight;
    int unused;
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

// What three rows of one contact hold for one dof. Stored by row, `index` is the dof; by column, the contact.
struct ALIGNED Coefficient {
    vec3 value;
    int index;
};

// A contact's force at the end of a step, in world axes, from which the next step starts.
struct ALIGNED CachedContact {
    vec3 position;
    int pair;
    vec3 force;
    int had_impact;
    vec3 torque;
    int unused;
};

struct WorldStatus {
    int diverged_at;    // the step, counted from 1, that gave a non-finite state; or 0
    int overflowed_at;  // the first step that found more contacts than there is room for; or 0
    int most_contacts;  // found in any one step
    int cached_contacts;
};

DECLARE_PTR(Contact, 16)
DECLARE_PTR(ContactRows, 16)
DECLARE_PTR(Coefficient, 16)
DECLARE_PTR(CachedContact, 16)
DECLARE_PTR(WorldStatus, 4)

// Every array's first index is the world.
struct WorldArrays {
    PTR(float) qpos;
    PTR(float) qvel;
    PTR(float) ctrl;
    PTR(float) mocap;  // [mocap body, 7]: position, then quaternion with its scalar first
    PTR(float) sensordata;
    PTR(float) joint_forces;
    PTR(CachedContact) cache;
    PTR(WorldStatus) status;

    // Meaningless between launches.
    PTR(float) arena;  // if it does not fit in shared memory
    PTR(int) candidates;
    PTR(Contact) contacts;
    PTR(ContactRows) rows;
    PTR(Coefficient) force_by_row;  // [contact, max_width]
    PTR(Coefficient) torque_by_row;
    PTR(Coefficient) force_by_column;  // packed
    PTR(Coefficient) torque_by_column;

    int max_contacts, max_width;
};

// Controls for all worlds. Row i holds from step starts[i]. With no rows, each world's ctrl holds.
struct ControlTable {
    CONST_PTR(int) starts;
    CONST_PTR(float) values;  // [row, nu]
    int row_count;
    int first_row;  // in force at the launch's first step
    float noise;
    int noise_period;
    uint seed_low, seed_high;
};

struct StepArgs {
    ModelTables model;
    WorldArrays worlds;
    ControlTable controls;
    Layout arena;
    int first_step, steps;
    int sense_only;  // read the sensors at the present state, and change nothing else
    int unused;
};

END_KERNEL_TYPES
#endif
