// A rollout under linear feedback:  ctrl = clamp(schedule + K (state - reference)).
#ifndef TRINE_PHYSICS_CONTROL_FEEDBACK_H
#define TRINE_PHYSICS_CONTROL_FEEDBACK_H

#include "physics/control/tangent.h"
#include "physics/step/arena.h"

// Element j of the difference between the state and the reference that begins at `first`.
FN float deviation_from(int first, int j) {
    int nq = MODEL.nq, nv = MODEL.nv;
    if (j >= nv) return (j < 2 * nv ? QVEL(j - nv) : ACT(j - 2 * nv)) - args.feedback.states.at[first + nq + j - nv];
    DofPosition position = position_in(JOINT(MODEL.dofs.at[j].joint), j);
    if (position.axis == NONE) return QPOS(position.qpos) - args.feedback.states.at[first + position.qpos];
    return rotation_between(quaternion_at(args.feedback.states, first + position.qpos),
                            load_quaternion(args.arena.qpos + position.qpos), position.axis);
}

FN void add_feedback(int step) {
    int size = args.feedback.state_size, reference = step * (MODEL.nq + MODEL.nv + MODEL.na);
    FOR_EACH(i, 0, MODEL.nu) {
        int row = step * MODEL.nu + i;
        float control = CTRL(i);
        FOR_RANGE(j, 0, size) control += args.feedback.gains.at[row * size + j] * deviation_from(reference, j);
        CTRL(i) = clamp(control, MODEL.control_ranges.at[i].x, MODEL.control_ranges.at[i].y);
        args.feedback.controls.at[world() * args.controls.world_stride + row] = CTRL(i);
    }
    end_phase();
}

#endif
