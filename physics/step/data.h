// The arrays in which worlds keep their data between launches: the counterpart of mjData.
#ifndef TRINE_PHYSICS_STEP_DATA_H
#define TRINE_PHYSICS_STEP_DATA_H

#include "compute/dialect/types.h"
#include "physics/include/trine/detail/field_table.h"

BEGIN_KERNEL_TYPES

// A contact's force at the end of a step, in world axes, which warm-starts the next step's solver.
struct ALIGNED CachedContact {
    vec3 position;   // m
    int key;         // of the pair of shapes
    vec3 force;      // N
    int had_impact;  // whether the normal row had no compliance. Such a force is not reused
    vec3 torque;     // N m
    int unused;
};

// One row of the field `contacts`, for host code that reads it.
struct ContactReport {
    float first_geom, second_geom, distance;
    vec3 position, normal, force, torque;
};

struct WorldStatus {
    int diverged_at;      // the step, counted from 1, that diverged (see advance_state); or 0
    int overflowed_at;    // the first step, counted from 1, that dropped contacts past max_contacts; or 0
    int most_contacts;    // found in any one step
    int cached_contacts;  // entries of the warm-start cache that are in use
    int unconverged_at;   // the first step, counted from 1, in which the solver gave up (see solve_island); or 0
};

// Time is origin + steps * timestep, so that rounding errors do not accumulate.
struct Clock {
    float origin;  // s
    int steps;
    float last_time;  // s: the value last stored in the field `time`. If the field differs, the user wrote it
};

DECLARE_PTR(CachedContact, 16)
DECLARE_PTR(WorldStatus, 4)
DECLARE_PTR(Clock, 4)

#define FIELD_POINTER(name, type, rows, columns, column_names, unit, role, stage, description) PTR(type) name;
#define FIELD_SIZE(name, type, rows, columns, column_names, unit, role, stage, description) int name;
#define FIELD_TALLY(name, type, rows, columns, column_names, unit, role, stage, description) +1  // NOLINT

CONST int DATA_FIELD_COUNT = 0 TRINE_DATA_FIELDS(FIELD_TALLY);

// The elements that one world has in each array. An output that this launch does not write has none.
struct DataSizes {
    TRINE_DATA_FIELDS(FIELD_SIZE)
    int solver_state, cache;
    int unused[2 - DATA_FIELD_COUNT % 2];  // pads to a multiple of 8 bytes
};

// The first index of every array is the world. A field takes 12 of the 4096 bytes that a kernel's arguments may have.
struct DataArrays {
    TRINE_DATA_FIELDS(FIELD_POINTER)
    PTR(float) solver_state;   // [coordinate, 2]: see ArenaLayout
    PTR(CachedContact) cache;  // warm start of the contacts
    PTR(WorldStatus) status;
    PTR(Clock) clocks;
    DataSizes sizes;
};

END_KERNEL_TYPES

// Within a kernel: the size of this world's part of an array, and its element i.
#define DATA_SIZE(name) args.data.sizes.name
#define DATA(name, i) args.data.name.at[world() * DATA_SIZE(name) + (i)]
#define WORLD_STATUS args.data.status.at[world()]
#define WORLD_CLOCK args.data.clocks.at[world()]

#endif
