// Moves a world's state: from a reset state to the data arrays, and between those and the arena.
#ifndef TRINE_PHYSICS_STEP_STATE_H
#define TRINE_PHYSICS_STEP_STATE_H

#include "physics/dynamics/inertia.h"
#include "physics/step/arena.h"

// Whether this launch begins by resetting this world.
FN bool is_reset() { return args.reset.count > 0 && (args.reset.has_mask == 0 || args.reset.mask.at[world()] != 0); }

// Where this world's packed state begins in args.reset.values.
FN int reset_offset() { return args.reset.count > 1 ? world() * args.reset.stride : 0; }
FN int reset_contact_count() { return int(args.reset.values.at[reset_offset() + RESET_CONTACT_COUNT]); }

// Unpacks the array that begins at `offset`, and moves `offset` past it.
#define UNPACK(name, type)                                                                  \
    FOR_EACH(i, 0, DATA_SIZE(name)) DATA(name, i) = type(args.reset.values.at[offset + i]); \
    offset += DATA_SIZE(name);
#define UNPACK_FIELD(name, type, rows, columns, column_names, unit, role, stage, description) UNPACK(name, type)

FN void reset_state() {
    int offset = reset_offset();
    int first_contact = int(args.reset.values.at[offset + RESET_FIRST_CONTACT]);
    ASSERT(reset_contact_count() <= DATA_SIZE(cache));
    FOR_EACH(c, 0, reset_contact_count()) DATA(cache, c) = args.reset.contacts.at[first_contact + c];
    FOR_EACH(once, 0, 1) {
        float time = args.reset.values.at[offset + RESET_TIME];
        Clock clock = {time, 0, time};
        DATA(time, 0) = time;
        WORLD_CLOCK = clock;
    }
    offset += RESET_HEADER_SIZE;
    TRINE_STATE_FIELDS(UNPACK_FIELD)
    UNPACK(solver_state, float)
    ASSERT(offset == reset_offset() + args.reset.stride);
    end_phase();
}

// The clock at the start of `step`. It takes a new origin if the user has written `time`, or before it would overflow.
FN Clock clock_at(int step) {
    const int max_steps = 1 << 30;
    Clock clock = WORLD_CLOCK;
    float time = DATA(time, 0);
    int steps = step - args.first_step;
    if (time != clock.last_time || clock.steps > max_steps - steps) {
        clock.origin = time;
        clock.steps = 0;
    }
    clock.steps += steps;
    clock.last_time = clock.origin + float(clock.steps) * MODEL.timestep;
    return clock;
}

// Every lane reads the whole state, since only a world that has diverged is asked.
FN bool has_finite_state() {
    bool is_finite = true;
    FOR_RANGE(i, 0, DATA_SIZE(qpos)) is_finite = is_finite && is_smaller(DATA(qpos, i), UNBOUNDED);
    FOR_RANGE(k, 0, DATA_SIZE(qvel)) is_finite = is_finite && is_smaller(DATA(qvel, k), UNBOUNDED);
    return is_finite;
}

// Copies the arrays that steps change into the arena. Stages read the other inputs in place.
FN void load_state() {
    FOR_EACH(i, 0, DATA_SIZE(qpos)) QPOS(i) = DATA(qpos, i);
    FOR_EACH(i, 0, DATA_SIZE(qvel)) QVEL(i) = DATA(qvel, i);
    FOR_EACH(i, 0, DATA_SIZE(act)) ACT(i) = DATA(act, i);
    FOR_EACH(i, 0, DATA_SIZE(ctrl)) CTRL(i) = DATA(ctrl, i);
    FOR_EACH(i, 0, DATA_SIZE(solver_state)) ARENA(args.arena.solver_state + i) = DATA(solver_state, i);
    clear_entries(MUJOCO_MODE ? args.arena.inertia : args.arena.inverse_factor);
    if (MUJOCO_MODE) zero_padding(args.arena.qacc, MODEL.nv);
    end_phase();
}

// Copies the state from the arena to the data arrays, and advances the clock by the steps that the world completed.
// Under shows_nan, a world that has diverged gets NaNs instead, and loses its warm start.
FN void store_state(WorldStatus status) {
    bool is_lost = args.shows_nan != 0 && status.diverged_at != 0;
    if (is_lost) status.cached_contacts = 0;
    FOR_EACH(i, 0, DATA_SIZE(qpos)) DATA(qpos, i) = is_lost ? not_a_number() : QPOS(i);
    FOR_EACH(i, 0, DATA_SIZE(qvel)) DATA(qvel, i) = is_lost ? not_a_number() : QVEL(i);
    FOR_EACH(i, 0, DATA_SIZE(act)) DATA(act, i) = ACT(i);
    FOR_EACH(i, 0, DATA_SIZE(ctrl)) DATA(ctrl, i) = CTRL(i);
    FOR_EACH(i, 0, DATA_SIZE(solver_state)) DATA(solver_state, i) = is_lost ? 0.0f : ARENA(args.arena.solver_state + i);
    end_phase();

    FOR_EACH(once, 0, 1) {
        Clock clock = clock_at(status.diverged_at != 0 ? status.diverged_at - 1 : args.first_step + args.steps);
        WORLD_CLOCK = clock;
        DATA(time, 0) = clock.last_time;
        WORLD_STATUS = status;
    }
    end_phase();
}

#endif
