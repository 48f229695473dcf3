// What a launch reports of the states that it passes through.
#ifndef TRINE_PHYSICS_STEP_WATCH_H
#define TRINE_PHYSICS_STEP_WATCH_H

// Of the state at which `step` begins.
FN void watch_state(int step, int contacts) {
    float time = clock_at(step).shown;
    if (args.watch.poses != 0) report_poses();
    if (extra(args.watch.sensors) != 0) sense(contacts, time);
    if (args.watch.cost.term_count > 0) add_costs(step, time);
}

// The state after a step, and the sensors from its start.
FN void keep_history(int step) {
    int row = world() * args.steps + step - args.first_step;
    int nq = MODEL.nq, nv = MODEL.nv, width = nq + nv + MODEL.na;
    FOR_EACH(i, 0, args.watch.keeps_states != 0 ? width : 0) {
        int array = i < nq ? args.arena.qpos : i < nq + nv ? args.arena.qvel - nq : args.arena.act - nq - nv;
        args.watch.states.at[row * width + i] = ARENA(array + i);
    }
    FOR_EACH(i, 0, extra(args.watch.keeps_sensors) != 0 ? MODEL.nsensordata : 0) {
        args.watch.sensor_history.at[row * MODEL.nsensordata + i] = STORED(sensordata, MODEL.nsensordata, i);
    }
    end_stage();
}

#endif
