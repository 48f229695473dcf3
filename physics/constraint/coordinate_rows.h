// The rows of scalar coordinates. Each coordinate has a place for two: a friction-loss row, and a limit row.
// An equality takes the place of the limit row, as a limit at zero that acts in both directions.
#ifndef TRINE_PHYSICS_CONSTRAINT_COORDINATE_ROWS_H
#define TRINE_PHYSICS_CONSTRAINT_COORDINATE_ROWS_H

#include "physics/coordinates/jacobian.h"
#include "physics/step/arena.h"

#define FRICTION_LOSS_FORCE(i) ARENA(args.arena.row_forces + 2 * (i))
#define LIMIT_FORCE(i) ARENA(args.arena.row_forces + 2 * (i) + 1)  // signed as the coordinate is
#define COORDINATE_FORCE(i) ARENA(args.arena.coordinate_forces + (i))

// A solver's working values for the two rows. A sweep computes
//     force = project(trial - gain (J qacc + compliance trial + bias))
struct CoordinateRows {
    float friction_trial, friction_bias, friction_gain;           // the gain is zero if there is no friction loss
    float limit_side;                                             // as LimitRow::side
    float limit_trial, limit_bias, limit_gain, limit_compliance;  // a row with no compliance is not warm-started
};

FN CoordinateRows no_coordinate_rows() {
    CoordinateRows rows = {0.0f, 0.0f, 0.0f, 0.0f, 0.0f, 0.0f, 0.0f, 0.0f};
    return rows;
}

FN CoordinateRows load_coordinate_rows(int i) {
    vec4 a = load4(args.arena.coordinate_rows + 8 * i), b = load4(args.arena.coordinate_rows + 8 * i + 4);
    CoordinateRows rows = {a.x, a.y, a.z, a.w, b.x, b.y, b.z, b.w};
    return rows;
}

// Also sets the coordinate's total force, from the trial forces.
FN void store_coordinate_rows(int i, CoordinateRows rows) {
    int at = args.arena.coordinate_rows + 8 * i;
    store4(at, vec4(rows.friction_trial, rows.friction_bias, rows.friction_gain, rows.limit_side));
    store4(at + 4, vec4(rows.limit_trial, rows.limit_bias, rows.limit_gain, rows.limit_compliance));
    float force = rows.friction_trial + rows.limit_side * rows.limit_trial;
    COORDINATE_FORCE(i) = force + (is_dof(i) ? QFRC_SMOOTH(i) : 0.0f);
}

struct LimitRow {
    float side;  // the sign of its Jacobian: 1 at a lower limit or an equality, -1 at an upper limit, 0 if inactive
    float violation;  // the distance to the nearer limit, less the margin; or an equality's error
    float min_force;  // zero, or unbounded for an equality
};

FN bool is_equality(Coordinate coordinate) { return unless_basic(coordinate.equality_rows) > 0; }

FN bool is_active_equality(Coordinate coordinate) {
    return is_equality(coordinate) && DATA(eq_active, coordinate.equality) != 0;
}

FN LimitRow limit_row(int i) {
    Coordinate coordinate = COORDINATE(i);
    float below = length_of(i) - coordinate.low, above = coordinate.high - length_of(i);
    LimitRow limit = {min(below, above) < 0.0f ? sign_of(above - below) : 0.0f, min(below, above), 0.0f};
    LimitRow equality = {1.0f, length_of(i), -UNBOUNDED};
    return is_active_equality(coordinate) ? equality : limit;
}

// The norm of the errors of all rows of the coordinate's equality, which share the impedance that it gives.
FN float equality_error_norm(Coordinate coordinate) {
    float sum = 0.0f;
    FOR_RANGE(i, 0, coordinate.equality_rows) {
        float error = length_of(coordinate.first_equality_row + i);
        sum += error * error;
    }
    return sqrt(sum);
}

FN int coordinate_row_count(int i) { return int(COORDINATE(i).friction_loss > 0.0f) + int(limit_row(i).side != 0.0f); }

// Whether any row is active. It ends a phase.
FN bool has_constraints(int contacts) {
    bool found = false;
    FOR_EACH(i, 0, coordinate_count()) found = found || coordinate_row_count(i) > 0;
    return end_phase_any(found) || contacts > 0;
}

#endif
