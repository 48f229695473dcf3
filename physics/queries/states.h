// Copies the worlds' states to or from vectors (mj_getState, mj_setState), or resets them (mj_resetData,
// mj_resetDataKeyframe). A mask on the device may choose the worlds.
#ifndef TRINE_PHYSICS_QUERIES_STATES_H
#define TRINE_PHYSICS_QUERIES_STATES_H

#include "physics/step/arena.h"
#include "physics/step/store.h"

#define STATE args.queries.state

FN bool is_chosen() {
    int byte = STATE.mask_offset + world();
    return STATE.mask_offset < 0 || (STATE.mask.at[byte / 4] >> uint(8 * (byte % 4)) & 0xffu) != 0u;
}

// If the signature has the bit, copies a field to or from the vector at `at`, and moves `at` past it.
#define TRANSFER(bit, name, type)                               \
    if ((STATE.signature & (bit)) != 0) {                       \
        FOR_EACH(i, 0, DATA_SIZE(name)) {                       \
            if (STATE.operation == GET_STATE) {                 \
                STATE.values.at[at + i] = float(DATA(name, i)); \
            } else {                                            \
                DATA(name, i) = type(STATE.values.at[at + i]);  \
            }                                                   \
        }                                                       \
        at += DATA_SIZE(name);                                  \
    }

// Only the mode `mujoco` has a qacc_warmstart. The others give zeros, and ignore what they are given.
FN void transfer_warm_start(int at) {
    FOR_EACH(k, 0, MODEL.nv) {
        if (STATE.operation == GET_STATE) {
            STATE.values.at[at + k] = MUJOCO_MODE ? DATA(solver_state, 2 * k) : 0.0f;
        } else if (MUJOCO_MODE) {
            DATA(solver_state, 2 * k) = STATE.values.at[at + k];
        }
    }
}

FN void transfer_state(int at) {
    TRANSFER(STATE_TIME, time, float)
    TRANSFER(STATE_QPOS, qpos, float)
    TRANSFER(STATE_QVEL, qvel, float)
    TRANSFER(STATE_ACT, act, float)
    if ((STATE.signature & STATE_WARMSTART) != 0) {
        transfer_warm_start(at);
        at += MODEL.nv;
    }
    TRANSFER(STATE_CTRL, ctrl, float)
    TRANSFER(STATE_QFRC_APPLIED, qfrc_applied, float)
    TRANSFER(STATE_XFRC_APPLIED, xfrc_applied, float)
    TRANSFER(STATE_EQ_ACTIVE, eq_active, int)
    TRANSFER(STATE_MOCAP_POS, mocap_pos, float)
    TRANSFER(STATE_MOCAP_QUAT, mocap_quat, float)
    end_phase();
}

// A new qpos has no remainder (dynamics/integrate.h).
FN void clear_remainders() {
    FOR_EACH(k, 0, MUJOCO_MODE ? MODEL.nv : 0) DATA(solver_state, 2 * k + 1) = 0.0f;
}

// This world's own qpos0, and its own poses of the mocap bodies.
FN void take_reference_pose() {
    FOR_EACH(i, 0, MODEL.nq) DATA(qpos, i) = FIELD(qpos0, i);
    FOR_EACH(b, 0, MODEL.body_count) {
        int mocap = MODEL.bodies.at[b].mocap;
        if (mocap == NONE) continue;
        STORE_VEC3(mocap_pos, 3 * mocap, FIELD_VEC3(body_pos, 3 * b));
        STORE_QUATERNION(mocap_quat, 4 * mocap, FIELD_QUATERNION(body_quat, 4 * b));
    }
}

// Clears all that a world keeps beside its state.
FN void finish_reset(int key) {
    FOR_EACH(i, 0, DATA_SIZE(solver_state)) DATA(solver_state, i) = 0.0f;
    FOR_EACH(i, 0, DATA_SIZE(qfrc_applied)) DATA(qfrc_applied, i) = 0.0f;
    FOR_EACH(i, 0, DATA_SIZE(xfrc_applied)) DATA(xfrc_applied, i) = 0.0f;
    FOR_EACH(once, 0, 1) {
        WorldStatus status = {0, 0, 0, 0, 0};
        Clock clock = {DATA(time, 0), 0, DATA(time, 0)};
        WORLD_STATUS = status;
        WORLD_CLOCK = clock;
    }
    if (key == STATE.key_count) take_reference_pose();
}

// A world whose keyframe does not exist is left as it is.
FN void run() {
    if (!is_chosen()) return;
    int row = world();
    if (STATE.operation == RESET_STATE) {
        row = STATE.has_keys != 0 ? STATE.keys.at[world()] : STATE.key;
        if (STATE.has_keys != 0 && (row < 0 || row >= STATE.key_count)) return;
    }
    transfer_state(row * STATE.size);
    if (STATE.operation == RESET_STATE) finish_reset(row);
    if (STATE.operation == SET_STATE && (STATE.signature & STATE_QPOS) != 0) clear_remainders();
}

#endif
