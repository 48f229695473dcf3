// The moves of a world's state: from a start that the host gave, into the arena, and back.
#ifndef TRINE_PHYSICS_STEP_STATE_H
#define TRINE_PHYSICS_STEP_STATE_H

FN bool is_restored() {
    return args.starts.count > 0 && (args.starts.choosy == 0 || args.starts.chosen.at[world()] != 0);
}

FN int own_start() { return args.starts.count > 1 ? world() * args.starts.stride : 0; }
FN int cached_at_start() { return int(args.starts.values.at[own_start() + START_CONTACT_COUNT]); }

// Copies the next array of the start.
#define RESTORE(array, size)                                                     \
    FOR_EACH(i, 0, size) STORED(array, size, i) = args.starts.values.at[at + i]; \
    at += (size)

FN void restore_state() {
    int at = own_start();
    int first_contact = int(args.starts.values.at[at + START_FIRST_CONTACT]);
    FOR_EACH(c, 0, cached_at_start()) CACHED(c) = args.starts.contacts.at[first_contact + c];
    FOR_EACH(once, 0, 1) {
        float time = args.starts.values.at[at + START_TIME];
        Clock clock = {time, 0, time};
        STORED(time, 1, 0) = time;
        STORED(clocks, 1, 0) = clock;
    }
    at += START_HEADER;
    RESTORE(qpos, MODEL.nq);
    RESTORE(qvel, MODEL.nv);
    RESTORE(act, MODEL.na);
    RESTORE(ctrl, MODEL.nu);
    RESTORE(mocap_pos, 3 * MODEL.nmocap);
    RESTORE(mocap_quat, 4 * MODEL.nmocap);
    RESTORE(qfrc_applied, MODEL.nv);
    RESTORE(xfrc_applied, 6 * MODEL.body_count);
    RESTORE(row_forces, 2 * coordinate_count());
    end_stage();
}

FN Clock clock_at(int step) {
    const int most_steps = 1 << 30;
    Clock clock = STORED(clocks, 1, 0);
    float time = STORED(time, 1, 0);
    int steps = step - args.first_step;
    if (time != clock.shown || clock.steps > most_steps - steps) {
        clock.origin = time;
        clock.steps = 0;
    }
    clock.steps += steps;
    clock.shown = clock.origin + float(clock.steps) * MODEL.timestep;
    return clock;
}

FN void load_state() {
    int forces = 2 * coordinate_count();
    FOR_EACH(i, 0, MODEL.nq) QPOS(i) = STORED(qpos, MODEL.nq, i);
    FOR_EACH(i, 0, MODEL.nv) QVEL(i) = STORED(qvel, MODEL.nv, i);
    FOR_EACH(i, 0, MODEL.na) ACT(i) = STORED(act, MODEL.na, i);
    FOR_EACH(i, 0, MODEL.nu) CTRL(i) = STORED(ctrl, MODEL.nu, i);
    FOR_EACH(i, 0, forces) ARENA(args.arena.row_forces + i) = STORED(row_forces, forces, i);
    clear_whitener();
    end_stage();
}

FN void store_state(WorldStatus status) {
    int forces = 2 * coordinate_count();
    FOR_EACH(i, 0, MODEL.nq) STORED(qpos, MODEL.nq, i) = QPOS(i);
    FOR_EACH(i, 0, MODEL.nv) STORED(qvel, MODEL.nv, i) = QVEL(i);
    FOR_EACH(i, 0, MODEL.na) STORED(act, MODEL.na, i) = ACT(i);
    FOR_EACH(i, 0, MODEL.nu) STORED(ctrl, MODEL.nu, i) = CTRL(i);
    FOR_EACH(i, 0, forces) STORED(row_forces, forces, i) = ARENA(args.arena.row_forces + i);
    end_stage();

    FOR_EACH(once, 0, 1) {
        Clock clock = clock_at(status.diverged_at != 0 ? status.diverged_at - 1 : args.first_step + args.steps);
        STORED(clocks, 1, 0) = clock;
        STORED(time, 1, 0) = clock.shown;
        STORED(status, 1, 0) = status;
    }
    end_stage();
}

#endif
