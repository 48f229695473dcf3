// The outputs that a launch computes, and the steps at which it does so.
#ifndef TRINE_PHYSICS_STEP_OUTPUT_REQUEST_H
#define TRINE_PHYSICS_STEP_OUTPUT_REQUEST_H

#include "physics/tables/costs.h"

BEGIN_KERNEL_TYPES

struct OutputRequest {
    // For the kernel of outputs/, which runs after the step:
    PTR(vec4) snapshots;         // [world, snapshot_stride]: the first arena.snapshot_size floats of the arena
    PTR(int) snapshot_contacts;  // [world]: the number of contacts; or NONE, if a diverged world took no snapshot

    // For rollouts:
    PTR(float) state_history;   // [world, step, nq + nv + na], if records_states
    PTR(float) sensor_history;  // [world, step, recorded_sensors]
    PTR(float) term_costs;      // [world, term]
    PTR(float) costs;           // [world]; UNBOUNDED for a world that diverged
    CostTables cost;
    int records_states;
    int recorded_sensors;  // the first elements of sensordata. A cost may add sensors after the model's own
    int rollout_steps;     // a rollout begins at step 0, and may take several launches
    int snapshot_stride;   // in floats

    int last_steps;   // outputs are computed at the start of this many of the launch's last steps
    int final_state;  // whether they are also computed for the state after the last step

    // Whether any output is requested of the stage body_poses, of the stage sensors, and of any other.
    int body_poses, sensors, snapshot;
    int contact_list;         // whether any is of that stage
    int needs_dynamics;       // whether any output needs more than forward kinematics
    int needs_accelerations;  // whether a requested sensor reads accelerations
};

END_KERNEL_TYPES
#endif
