// The outputs that a launch computes, and the steps at which it does so.
#ifndef TRINE_PHYSICS_STEP_OUTPUT_REQUEST_H
#define TRINE_PHYSICS_STEP_OUTPUT_REQUEST_H

#include "physics/tables/costs.h"

BEGIN_KERNEL_TYPES

struct OutputRequest {
    // For rollouts:
    PTR(float) state_history;   // [world, step, nq + nv + na], if records_states
    PTR(float) sensor_history;  // [world, step, nsensordata], if records_sensors
    PTR(float) term_costs;      // [world, term]
    PTR(float) costs;           // [world]; UNBOUNDED for a world that diverged
    CostTables cost;
    int records_states, records_sensors;
    int rollout_steps;  // a rollout begins at step 0, and may take several launches
    int unused;

    int last_steps;   // outputs are computed at the start of this many of the launch's last steps
    int final_state;  // whether they are also computed for the state after the last step

    // For each Stage of <trine/fields.h> that makes outputs, whether any of them is requested.
    int body_poses, frame_poses, constraints, sensors;
    int needs_dynamics;       // whether any output needs more than forward kinematics
    int needs_accelerations;  // whether a requested sensor reads accelerations
};

END_KERNEL_TYPES
#endif
