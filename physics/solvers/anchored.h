// The `anchored` solver: accelerated projected Jacobi with mass splitting, warm-started, for a fixed number of sweeps.
// docs/contact.md gives the model, and constraint/rows.h defines Y and z. The solver is named for its warm start,
// which anchors resting bodies against creep.
//
// Mass splitting bounds Y Y' by a diagonal A, so that all rows can step at once and not overshoot:
//
//     c[k] = sum over rows j of |Y[j][k]| / |Y[j]|       how many rows, in effect, share dof k
//     A[i] = |Y[i]| sum over k of |Y[i][k]| c[k]         the mass split: diag(A) >= Y Y'
//
// Sweep n then takes a projected gradient step with Nesterov's momentum, where R is the compliance:
//
//     y = f + n / (n + 3) (f - f_before)                 the trial forces
//     z = G^-1 qfrc_smooth + Y' y
//     f = project(y - (Y z + R y + bias) / (A + R))      onto the friction cone, or the row's bounds
//
// Every row reads the same z, so a sweep is two parallel phases: one over dofs, and one over rows.
#ifndef TRINE_PHYSICS_SOLVERS_ANCHORED_H
#define TRINE_PHYSICS_SOLVERS_ANCHORED_H

#include "physics/constraint/apply_forces.h"
#include "physics/constraint/contact_jacobian.h"
#include "physics/constraint/contact_rows.h"
#include "physics/constraint/coordinate_jacobian.h"
#include "physics/constraint/coordinate_rows.h"
#include "physics/coordinates/jacobian.h"
#include "physics/solvers/anchored_softness.h"
#include "physics/step/arena.h"

CONST float NULL_ROW = 1e-24f;  // a row with a smaller squared norm is one that no dof moves, as planar models have

FN float inverse_norm(float squared_norm) { return squared_norm > NULL_ROW ? inversesqrt(squared_norm) : 0.0f; }
FN vec3 inverse_norms(vec3 v) { return vec3(inverse_norm(v.x), inverse_norm(v.y), inverse_norm(v.z)); }
FN float inverse_or_zero(float x) { return x > 0.0f ? 1.0f / x : 0.0f; }
FN vec3 inverses_or_zero(vec3 v) { return vec3(inverse_or_zero(v.x), inverse_or_zero(v.y), inverse_or_zero(v.z)); }

// For the mass split: stores 1 / |Y| of each of the contact's rows, in place of its trial force.
FN void store_inverse_row_norms(int c) {
    Spatial squares = zero_spatial();
    int end = row_start(c) + ROWS(c).width;
    FOR_RANGE(i, row_start(c), end) {
        vec3 force = vec3(COEFFICIENT(force_by_row, i));
        squares.linear += force * force;
        if (MODEL.has_torques == 0) continue;
        vec3 torque = vec3(COEFFICIENT(torque_by_row, i));
        squares.angular += torque * torque;
    }
    store_trial(c, spatial(inverse_norms(squares.angular), inverse_norms(squares.linear)));
}

// Sets the contact's biases, compliance and gains. whitened_qacc must hold the vector c[k]. Rows that are projected
// together, as the two tangents are, share the larger of their splits.
FN void set_up_contact_rows(RowPart part) {
    int c = part.contact;
    Spatial sharing = row_product(part, ROWS(c).width, args.arena.whitened_qacc, true);
    if (!part.is_first) return;
    Contact contact = CONTACT(c);
    ContactRows rows = load_rows(c);
    vec3 force_split = sharing.linear * inverses_or_zero(trial_force(c));
    vec3 torque_split = MODEL.has_torques != 0 ? sharing.angular * inverses_or_zero(trial_torque(c)) : vec3(0.0f);
    RowTerms terms = unilateral_row(PAIR_PARAMETERS(contact.pair).sol_params, contact.violation, rows.bias.x,
                                    contact.inverse_weight, force_split.x);

    rows.compliance = terms.compliance;
    rows.gain = vec4(force_split.x > 0.0f ? 1.0f / (force_split.x + terms.compliance) : 0.0f,
                     inverse_or_zero(max(force_split.y, force_split.z)), inverse_or_zero(torque_split.x),
                     inverse_or_zero(max(torque_split.y, torque_split.z)));
    rows.bias = vec3(terms.bias, rows.bias.y / MODEL.timestep, rows.bias.z / MODEL.timestep);
    rows.torque_bias = rows.torque_bias / MODEL.timestep;
    rows.force = rows.force * where_positive(force_split);
    rows.torque = rows.torque * where_positive(torque_split);
    store_rows(c, rows);
    store_trial(c, spatial(rows.torque, rows.force));
}

// The factor that projects (v.y, v.z) onto the disc of radius `bound`.
FN float disc_projection(vec3 v, float bound) {
    float size = v.y * v.y + v.z * v.z;
    return size > bound * bound ? bound * inversesqrt(size) : 1.0f;
}

// One sweep of a contact. Its normal force is projected first, and the result bounds its friction.
FN void sweep_contact_rows(RowPart part, float momentum) {
    int c = part.contact;
    ContactRows rows = load_rows(c);
    Spatial acceleration = row_product(part, rows.width, args.arena.whitened_qacc, false);
    if (!part.is_first) return;

    vec3 trial = trial_force(c);
    vec3 residual = acceleration.linear + rows.bias + vec3(rows.compliance * trial.x, 0.0f, 0.0f);
    vec3 force = trial - vec3(rows.gain.x, rows.gain.y, rows.gain.y) * residual;
    float normal = max(force.x, 0.0f);
    float slide = disc_projection(force, rows.friction.x * normal);
    force = vec3(normal, slide * force.y, slide * force.z);
    store3(args.arena.trial_forces + 3 * c, force + momentum * (force - rows.force));
    ROWS(c).force = force;
    if (MODEL.has_torques == 0) return;

    vec3 torque =
        trial_torque(c) - vec3(rows.gain.z, rows.gain.w, rows.gain.w) * (acceleration.angular + rows.torque_bias);
    float twist = rows.friction.y * normal;
    float roll = disc_projection(torque, rows.friction.z * normal);
    torque = vec3(clamp(torque.x, -twist, twist), roll * torque.y, roll * torque.z);
    store3(args.arena.trial_torques + 3 * c, torque + momentum * (torque - rows.torque));
    ROWS(c).torque = torque;
}

// For the mass split: stores the sum of 1 / |Y| over the coordinate's rows, in place of its force. Returns whether it
// has any rows.
FN bool store_coordinate_row_weight(int i, bool constrained) {
    int count = constrained ? coordinate_row_count(i) : 0;
    COORDINATE_FORCE(i) = count > 0 ? float(count) * inverse_norm(coordinate_squared_norm(i)) : 0.0f;
    return count > 0;
}

// Sets the coordinate's biases, compliance and gains, and its warm start. whitened_qacc must hold the vector c[k].
FN void set_up_coordinate_rows(int i) {
    CoordinateRows rows = no_coordinate_rows();
    float weight = COORDINATE_FORCE(i);
    if (weight > 0.0f) {
        Coordinate coordinate = COORDINATE(i);
        LimitRow limit = limit_row(i);
        float norm = (float(coordinate.friction_loss > 0.0f) + abs(limit.side)) / weight;
        float split = norm * coordinate_product(i, true);
        if (coordinate.friction_loss > 0.0f) {
            rows.friction_trial = FRICTION_LOSS_FORCE(i);
            rows.friction_bias = velocity_of(i) / MODEL.timestep;
            rows.friction_gain = 1.0f / split;
        }
        if (limit.side != 0.0f) {
            float velocity = limit.side * velocity_of(i);
            RowTerms terms =
                is_equality(coordinate)
                    ? bilateral_row(coordinate.sol_params, limit.violation, equality_error_norm(coordinate), velocity,
                                    INVERSE_WEIGHT(i), split)
                    : unilateral_row(coordinate.sol_params, limit.violation, velocity, INVERSE_WEIGHT(i), split);
            rows.limit_side = limit.side;
            rows.limit_trial = max(limit.side * LIMIT_FORCE(i), limit.min_force);
            rows.limit_bias = terms.bias;
            rows.limit_gain = 1.0f / (split + terms.compliance);
            rows.limit_compliance = terms.compliance;
        }
    }
    LIMIT_FORCE(i) = rows.limit_side * rows.limit_trial;
    store_coordinate_rows(i, rows);
}

FN void sweep_coordinate_rows(int i, float momentum) {
    CoordinateRows rows = load_coordinate_rows(i);
    if (rows.friction_gain == 0.0f && rows.limit_side == 0.0f) return;
    float acceleration = coordinate_product(i, false);

    float loss = COORDINATE(i).friction_loss;
    float friction = clamp(rows.friction_trial - rows.friction_gain * (acceleration + rows.friction_bias), -loss, loss);
    rows.friction_trial = friction + momentum * (friction - FRICTION_LOSS_FORCE(i));
    FRICTION_LOSS_FORCE(i) = friction;

    float residual = rows.limit_side * acceleration + rows.limit_compliance * rows.limit_trial + rows.limit_bias;
    bool is_bilateral = !is_dof(i) && is_equality(COORDINATE(i));
    float force = max(rows.limit_trial - rows.limit_gain * residual, is_bilateral ? -UNBOUNDED : 0.0f);
    rows.limit_trial = force + momentum * (force - rows.limit_side * LIMIT_FORCE(i));
    LIMIT_FORCE(i) = rows.limit_side * force;
    store_coordinate_rows(i, rows);
}

// Finds the mass split, and sets up every row. Returns false only if no coordinate has a row.
FN bool split_mass(int contacts, bool constrained) {
    bool found = false;
    FOR_EACH(i, 0, coordinate_count()) found = store_coordinate_row_weight(i, constrained) || found;
    FOR_EACH(c, 0, contacts) store_inverse_row_norms(c);
    bool coordinate_rows = end_phase_maybe_any(found);

    FOR_EACH(k, 0, MODEL.nv)
        WHITENED_QACC(k) = column_product(k, true) + (coordinate_rows ? whitened_coordinate_force(k, true) : 0.0f);
    end_phase();

    FOR_EACH(i, 0, coordinate_count()) set_up_coordinate_rows(i);
    FOR_EACH(i, 0, count_row_parts(contacts)) set_up_contact_rows(row_part(i, contacts));
    end_phase();
    return coordinate_rows;
}

// Unless `constrained`, there are no rows, and this only solves for qacc.
FN void solve_anchored(int contacts, bool constrained) {
    ASSERT(args.solver.sweeps > 0);
    bool coordinate_rows = split_mass(contacts, constrained);
    int sweeps = coordinate_rows || contacts > 0 ? args.solver.sweeps : 0;

    // The exit is mid-loop, so that sum_forces has one call site for the sweeps and the final forces.
    NO_UNROLL for (int n = 0;; ++n) {
        sum_forces(coordinate_rows || n == 0);
        if (n == sweeps) break;

        // The last sweep has no momentum, which leaves the trial forces equal to the forces.
        float momentum = n + 1 < sweeps ? float(n + 1) / float(n + 4) : 0.0f;
        FOR_EACH(i, 0, coordinate_rows ? coordinate_count() : 0) sweep_coordinate_rows(i, momentum);
        FOR_EACH(i, 0, count_row_parts(contacts)) sweep_contact_rows(row_part(i, contacts), momentum);
        end_phase();
    }
    recover_qacc();
}

#endif
