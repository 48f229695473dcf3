// The `comfree` solver: the closed-form contact law of ComFree-Sim (Borse, Xie, Huang and Jin 2026, arXiv:2603.12185).
// It does not iterate, and has no warm start.
//
// Each friction direction j gives two facets of the dual cone, with the Jacobians J_normal +- mu_j J_j. For each facet
// or other row, with the timestep h, the distance phi, the impedance r and the inverse weight w:
//
//     s = J (qvel + h qacc_smooth)                         the row's predicted velocity, without constraints
//     f = max(0, -r / ((1 - r) w h) (k (phi + h s) + d s))     k and d are comfree_stiffness and comfree_damping
#ifndef TRINE_PHYSICS_SOLVERS_COMFREE_H
#define TRINE_PHYSICS_SOLVERS_COMFREE_H

#include "physics/constraint/apply_forces.h"
#include "physics/constraint/contact_jacobian.h"
#include "physics/constraint/coordinate_rows.h"
#include "physics/constraint/impedance.h"
#include "physics/coordinates/jacobian.h"
#include "physics/dynamics/acceleration.h"
#include "physics/step/arena.h"

// The arena's offset of qvel + h qacc_smooth, which is kept in qacc's array until recover_qacc.
#define PREDICTED_QVEL args.arena.qacc

CONST float COMFREE_WIDTH = 0.01f;  // m; replaces solimp's width

FN float comfree_impedance(SolParams sol_params, float depth) {
    sol_params.inverse_width = 1.0f / COMFREE_WIDTH;
    return impedance(sol_params, abs(depth));
}

// The force of the law, before it is clamped.
FN float comfree_force(float r, float inverse_weight, float distance, float speed) {
    float h = MODEL.timestep;
    float mass = r / ((1.0f - r) * max(inverse_weight, TINY));
    return -mass / h * (args.solver.comfree_stiffness * (distance + h * speed) + args.solver.comfree_damping * speed);
}

FN Spatial predicted_velocity(int body, vec3 point) {
    Body own = MODEL.bodies.at[body];
    return shift_motion(add_ancestor_motions(zero_spatial(), own, PREDICTED_QVEL), point - tree_origin(own.tree));
}

FN void apply_comfree_contact(int c) {
    Contact contact = CONTACT(c);
    PairParameters parameters = PAIR_PARAMETERS(contact.pair);
    Spatial velocity = add_scaled(predicted_velocity(BOUND(contact.pair.b).body, contact.position), -1.0f,
                                  predicted_velocity(BOUND(contact.pair.a).body, contact.position));
    mat3 frame = frame_around(contact.normal);
    vec3 sliding = velocity.linear * frame, turning = velocity.angular * frame;
    float distance = contact.violation + parameters.margin;
    float r = comfree_impedance(parameters.sol_params, contact.violation);

    Spatial wrench = zero_spatial();
    if (contact.condim == 1) wrench.linear.x = max(comfree_force(r, contact.inverse_weight, distance, sliding.x), 0.0f);
    FOR_RANGE(row, 1, contact.condim) {
        float mu = ROWS(c).friction[row < 3 ? 0 : min(row - 2, 2)];
        float across = mu * (row < 3 ? sliding[row] : turning[row - 3]);
        float positive_facet = max(comfree_force(r, contact.inverse_weight, distance, sliding.x + across), 0.0f);
        float negative_facet = max(comfree_force(r, contact.inverse_weight, distance, sliding.x - across), 0.0f);
        wrench.linear +=
            (positive_facet + negative_facet) * unit_axis(0) + mu * (positive_facet - negative_facet) * unit_axis(row);
        wrench.angular += mu * (positive_facet - negative_facet) * unit_axis(row - 3);
    }
    ROWS(c).force = wrench.linear;
    ROWS(c).torque = wrench.angular;
    store_trial(c, wrench);
}

// Unlike the published law, equalities and friction loss act in both directions.
FN void apply_comfree_coordinate(int i, bool constrained) {
    CoordinateRows rows = no_coordinate_rows();
    if (constrained && coordinate_row_count(i) > 0) {
        Coordinate coordinate = COORDINATE(i);
        float speed = is_dof(i)
                          ? ARENA(PREDICTED_QVEL + i)
                          : jacobian_row_product(DERIVED(i - MODEL.nv), args.arena.jacobian, PREDICTED_QVEL, false);
        rows.friction_trial = clamp(comfree_force(coordinate.friction_impedance, INVERSE_WEIGHT(i), 0.0f, speed),
                                    -coordinate.friction_loss, coordinate.friction_loss);

        LimitRow limit = limit_row(i);
        float r = comfree_impedance(coordinate.sol_params,
                                    is_equality(coordinate) ? equality_error_norm(coordinate) : limit.violation);
        if (limit.side != 0.0f) {
            float distance = limit.violation + coordinate.margin;
            rows.limit_side = limit.side;
            rows.limit_trial = max(comfree_force(r, INVERSE_WEIGHT(i), distance, limit.side * speed), limit.min_force);
        }
    }
    LIMIT_FORCE(i) = rows.limit_side * rows.limit_trial;
    store_coordinate_rows(i, rows);
}

FN void solve_comfree(int contacts, bool constrained) {
    FOR_EACH(k, 0, MODEL.nv) ARENA(PREDICTED_QVEL + k) = QVEL(k) + MODEL.timestep * QACC_SMOOTH(k);
    end_phase();
    FOR_EACH(i, 0, coordinate_count()) apply_comfree_coordinate(i, constrained);
    FOR_EACH(c, 0, contacts) apply_comfree_contact(c);
    end_phase();
    sum_forces(true);
    recover_qacc();
}

#endif
