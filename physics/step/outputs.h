// Writes the outputs that the step computes itself, a snapshot for the others, and the histories of rollouts.
// An output that is not requested has a DATA_SIZE of zero, so its loop makes no trips.
#ifndef TRINE_PHYSICS_STEP_OUTPUTS_H
#define TRINE_PHYSICS_STEP_OUTPUTS_H

#include "physics/control/costs.h"
#include "physics/sensors/sensors.h"
#include "physics/step/state.h"
#include "physics/step/store.h"

FN void write_body_poses() {
    FOR_EACH(b, 0, DATA_SIZE(xpos) / 3) STORE_VEC3(xpos, 3 * b, body_pose(b).pos);
    FOR_EACH(b, 0, DATA_SIZE(xquat) / 4) STORE_QUATERNION(xquat, 4 * b, body_pose(b).quat);
    end_phase();
}

// Copies the results of the step's stages, before the integrator changes them, for the kernel of outputs/. The contacts
// stay where they are.
FN void take_snapshot(int contacts) {
    int first = world() * (args.outputs.snapshot_stride / QUAD);
    FOR_EACH(quad, 0, args.arena.snapshot_size / QUAD) args.outputs.snapshots.at[first + quad] = load4(QUAD * quad);
    FOR_EACH(once, 0, 1) SNAPSHOT_CONTACTS(world()) = contacts;
    end_phase();
}

FN void fill_outputs_with_nan() {
    FOR_EACH(i, 0, DATA_SIZE(xpos)) DATA(xpos, i) = not_a_number();
    FOR_EACH(i, 0, DATA_SIZE(xquat)) DATA(xquat, i) = not_a_number();
    FOR_EACH(i, 0, DATA_SIZE(sensordata)) DATA(sensordata, i) = not_a_number();
}

// Computes all requested outputs of the state at which `step` begins.
STAGE void write_outputs(int step, int contacts) {
    float time = clock_at(step).last_time;
    if (args.outputs.body_poses != 0) write_body_poses();
    if (unless_basic(args.outputs.snapshot) != 0) take_snapshot(contacts);
    if (unless_basic(args.outputs.sensors) != 0) sense(contacts, time);
    CostedState state = {step, contacts, time};
    if (args.outputs.cost.term_count > 0) add_costs(state);
}

// Appends the state after `step`, and the sensor readings from its start, to the histories.
FN void record_history(int step) {
    int row = world() * args.outputs.rollout_steps + step;
    int nq = MODEL.nq, nv = MODEL.nv, width = nq + nv + MODEL.na;
    FOR_EACH(i, 0, args.outputs.records_states != 0 ? width : 0) {
        int array = i < nq ? args.arena.qpos : i < nq + nv ? args.arena.qvel - nq : args.arena.act - nq - nv;
        args.outputs.state_history.at[row * width + i] = ARENA(array + i);
    }
    int sensors = unless_basic(args.outputs.recorded_sensors);
    FOR_EACH(i, 0, sensors) args.outputs.sensor_history.at[row * sensors + i] = DATA(sensordata, i);
    end_phase();
}

#endif
