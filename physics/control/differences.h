// The derivatives of a step by central differences, as mjd_transitionFD finds them.
//
// This kernel makes perturbed copies of each world before their step, and divides their differences after it. A column
// of the Jacobians is an element of the state's tangent, (dqpos, qvel, act), or then of ctrl. One more, which perturbs
// nothing, gives a cost's errors themselves.
//
// Rounding in float32 calls for a long step, but that may lift a light body out of its contact. So a column has two
// pairs of copies, with a long step and a short one, and takes the short pair only if the long one spans a kink.
// The short pair may be left out. Copy (copies_per_column column + i) worlds + w is of world w, where the columns are
// counted from the launch's first.
#ifndef TRINE_PHYSICS_CONTROL_DIFFERENCES_H
#define TRINE_PHYSICS_CONTROL_DIFFERENCES_H

#include "physics/step/data.h"
#include "physics/tables/model_tables.h"

BEGIN_KERNEL_TYPES

CONST int STAGE_PERTURB = 0, STAGE_DIVIDE = 1;

// The arrays of worlds that decide their next step.
struct SteppedArrays {
    TRINE_STATE_FIELDS(FIELD_POINTER)
    PTR(float) time;
    PTR(float) solver_state;
    PTR(CachedContact) cache;
    PTR(WorldStatus) status;
    PTR(Clock) clocks;
};

struct DifferenceArgs {
    ModelTables model;
    DataSizes sizes;
    SteppedArrays worlds, copies;
    CONST_PTR(float) step_factors;  // [column]: its step, over eps
    CONST_PTR(float) errors;        // [copy, error]
    PTR(float) a, b;                // [world, state, state] and [world, state, nu]
    PTR(float) error_jacobians;     // [world, error, state + nu + 1]
    int stage, world_count, error_count;
    int first_column, copies_per_column;  // the latter is 4, or 2
    int has_remainders;  // whether solver_state holds the positions' rounding errors, as in the mode `mujoco`
    float eps;
    int unused;
};

END_KERNEL_TYPES

#ifdef KERNEL_BODY
#include "physics/control/tangent.h"
#include "physics/step/spatial.h"

LARGE_ARGUMENTS(DifferenceArgs)

#define OF_WORLD(name, i) args.worlds.name.at[w * args.sizes.name + (i)]
#define OF_COPY(name, copy, i) args.copies.name.at[(copy)*args.sizes.name + (i)]
#define COPY_ARRAY(name) \
    FOR_LANES(i, 0, args.sizes.name) OF_COPY(name, copy, i) = OF_WORLD(name, i);
#define COPY_FIELD(name, type, rows, columns, column_names, unit, role, stage, description) COPY_ARRAY(name)

CONST float SHORT_STEP = 0.1f;  // of the long one

FN int state_size() { return 2 * args.model.nv + args.model.na; }

FN DofPosition position_of(int k) { return position_in(args.model.joints.at[args.model.dofs.at[k].joint], k); }

// The number that a column changes, once it is perturbed by `side` times its long step. A rotation is counted from the
// world's own. A control stops at its limits, beyond which it has no effect.
FN float perturbed(int w, int column, float side) {
    const float least_share = 4e-6f;  // of a number, so that a step is some units in its last place
    int nv = args.model.nv, u = column - state_size();
    if (u >= args.model.nu) return 0.0f;
    float value = 0.0f, change = args.eps * args.step_factors.at[column];
    if (u >= 0) {
        value = OF_WORLD(ctrl, u);
    } else if (column >= nv) {
        value = column < 2 * nv ? OF_WORLD(qvel, column - nv) : OF_WORLD(act, column - 2 * nv);
    } else if (position_of(column).axis == NONE) {
        value = OF_WORLD(qpos, position_of(column).qpos);
    }
    float moved = value + side * max(change, least_share * abs(value));
    return u >= 0 ? clamp(moved, args.model.control_ranges.at[u].x, args.model.control_ranges.at[u].y) : moved;
}

FN vec4 rotation_of_copy(int copy, int i) {
    return vec4(OF_COPY(qpos, copy, i + 1), OF_COPY(qpos, copy, i + 2), OF_COPY(qpos, copy, i + 3),
                OF_COPY(qpos, copy, i));
}

FN void perturb_position(int copy, DofPosition position, float moved) {
    if (position.axis == NONE) {
        OF_COPY(qpos, copy, position.qpos) = moved;
        return;
    }
    vec4 turned = multiply(rotation_of_copy(copy, position.qpos), rotation_about(unit_axis(position.axis), moved));
    OF_COPY(qpos, copy, position.qpos) = turned.w;
    for (int i = 0; i < 3; ++i) OF_COPY(qpos, copy, position.qpos + 1 + i) = vec3(turned)[i];
}

FN void make_copy(int copy, int w, int column, float side) {
    TRINE_STATE_FIELDS(COPY_FIELD)
    COPY_ARRAY(time)
    COPY_ARRAY(solver_state)
    COPY_ARRAY(cache)
    team_sync();
    if (lane() != 0) return;
    args.copies.status.at[copy] = args.worlds.status.at[w];
    args.copies.clocks.at[copy] = args.worlds.clocks.at[w];

    int nv = args.model.nv, u = column - state_size();
    float moved = perturbed(w, column, side);
    if (column < nv) {
        perturb_position(copy, position_of(column), moved);
    } else if (column < 2 * nv) {
        OF_COPY(qvel, copy, column - nv) = moved;
    } else if (u < 0) {
        OF_COPY(act, copy, column - 2 * nv) = moved;
    } else if (u < args.model.nu) {
        OF_COPY(ctrl, copy, u) = moved;
    }
}

// An element of the difference between two copies' states.
FN float difference_of(int low, int high, int row) {
    int nv = args.model.nv;
    if (row >= 2 * nv) return OF_COPY(act, high, row - 2 * nv) - OF_COPY(act, low, row - 2 * nv);
    if (row >= nv) return OF_COPY(qvel, high, row - nv) - OF_COPY(qvel, low, row - nv);
    DofPosition position = position_of(row);
    int i = position.qpos;
    if (position.axis != NONE)
        return rotation_between(rotation_of_copy(low, i), rotation_of_copy(high, i), position.axis);
    float remainders = OF_COPY(solver_state, high, 2 * row + 1) - OF_COPY(solver_state, low, 2 * row + 1);
    return (OF_COPY(qpos, high, i) - OF_COPY(qpos, low, i)) + (args.has_remainders != 0 ? remainders : 0.0f);
}

// Whether the next velocities bend between the long pair of copies from `first`, by more than their rounding explains.
// Where they are linear, both pairs have the same mean.
FN bool spans_a_kink(int first) {
    const float most_bend = 0.02f, rounding = 2e-6f;
    int apart = args.world_count;
    float bend = 0.0f, change = 0.0f, speed = 0.0f;
    FOR_LANES(k, 0, args.model.nv) {
        float low = OF_COPY(qvel, first, k), high = OF_COPY(qvel, first + apart, k);
        float second = (low - OF_COPY(qvel, first + 2 * apart, k)) + (high - OF_COPY(qvel, first + 3 * apart, k));
        bend += second * second;
        change += (high - low) * (high - low);
        speed += high * high;
    }
    return sqrt(team_sum(bend)) > most_bend * sqrt(team_sum(change)) + rounding * (1.0f + sqrt(team_sum(speed)));
}

// The column is NaN if a copy diverged.
FN void divide_differences(int first, int w, int column) {
    int size = state_size(), nu = args.model.nu, width = size + nu + 1;
    bool is_short = args.copies_per_column > 2 && spans_a_kink(first);
    int low = first + (is_short ? 2 * args.world_count : 0), high = low + args.world_count;
    float side = is_short ? SHORT_STEP : 1.0f, span = perturbed(w, column, side) - perturbed(w, column, -side);
    float factor = span > 0.0f ? 1.0f / span : 0.0f;
    bool diverged = (args.copies.status.at[low].diverged_at | args.copies.status.at[high].diverged_at) != 0;
    FOR_LANES(row, 0, column < size + nu ? size : 0) {
        float derivative = diverged ? not_a_number() : factor * difference_of(low, high, row);
        if (column < size) {
            args.a.at[(w * size + row) * size + column] = derivative;
        } else {
            args.b.at[(w * size + row) * nu + column - size] = derivative;
        }
    }
    FOR_LANES(e, 0, args.error_count) {
        float above = args.errors.at[high * args.error_count + e], below = args.errors.at[low * args.error_count + e];
        args.error_jacobians.at[(w * args.error_count + e) * width + column] =
            column < size + nu ? factor * (above - below) : above;
    }
}

// A team has one copy to make, or one world's column to divide.
FN void run() {
    int w = team() % args.world_count, block = team() / args.world_count;
    if (args.stage == STAGE_PERTURB) {
        float side = (block % 2 == 0 ? -1.0f : 1.0f) * (block % args.copies_per_column < 2 ? 1.0f : SHORT_STEP);
        make_copy(team(), w, args.first_column + block / args.copies_per_column, side);
    } else {
        divide_differences(args.copies_per_column * block * args.world_count + w, w, args.first_column + block);
    }
}
#endif
#endif
