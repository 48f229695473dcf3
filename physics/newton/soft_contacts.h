// Sets up each contact's frame, cone and reference acceleration in the mode `mujoco`, as mj_makeConstraint does.
//
// With the impedance d, the inverse weight w, solref's K and B, and the first friction coefficient mu_1:
//
//     aref = -B J qvel - K d violation        only the normal row has a violation
//     D = d / ((1 - d) w)                     for an elliptic cone, whose mu is mu_1 / sqrt(impratio)
//     D = d / ((1 - d) w) / (2 mu^2 (1 + mu_1^2))     for each edge of a pyramid
#ifndef TRINE_PHYSICS_NEWTON_SOFT_CONTACTS_H
#define TRINE_PHYSICS_NEWTON_SOFT_CONTACTS_H

#include "physics/constraint/contact_frame.h"
#include "physics/constraint/contact_rows.h"
#include "physics/constraint/impedance.h"
#include "physics/newton/contact_cost.h"
#include "physics/step/arena.h"

// A pyramid with next to no friction has edges of R / w = 1e-10, which float32 cannot resolve against the inertia. With
// this least ratio, the default solref lets a body sink by a few nanometres.
CONST float LEAST_EDGE_SOFTNESS = 1e-5f;

// The coefficients of the contact's rows.
FN Spatial row_friction(Pair pair, int condim) {
    return times(spatial(torque_mask(condim), vec3(float(condim >= 3))), pair_friction_rows(pair));
}

// The part of a contact's J M^-1 J' that its inverse weight leaves out: that of the body's rotation.
FN float rotational_inverse_inertia(int body, vec3 point) {
    return FIELD(body_invweight0, 2 * body + 1) * squared(point - transform(body_pose(body), INERTIAL(body).pos));
}

FN Cone make_cone(Contact contact, float d) {
    Cone cone = {row_friction(contact.pair, contact.condim), 0.0f, 1.0f};
    if (contact.condim == 0) return cone;
    float first = cone.friction.linear.y, mu = first * inversesqrt(max(FIELD(impratio, 0), TINY));
    float estimate = rotational_inverse_inertia(BOUND(contact.pair.a).body, contact.position) +
                     rotational_inverse_inertia(BOUND(contact.pair.b).body, contact.position);
    cone.mass = constraint_mass(d, contact.inverse_weight, estimate);
    if (contact.condim == 1) return cone;
    cone.mu = MODEL.constraints.elliptic != 0 ? mu : 0.0f;
    if (MODEL.constraints.elliptic == 0) {
        cone.mass /= max(2.0f * mu * mu * (1.0f + first * first),
                         LEAST_EDGE_SOFTNESS * cone.mass * max(contact.inverse_weight, 0.1f * estimate));
    }
    return cone;
}

// Completes CONTACT(c), and sets SOFT(c) for qacc = 0.
FN void make_soft_contact(int c) {
    Pair pair = CONTACT(c).pair;
    PairParameters parameters = PAIR_PARAMETERS(pair);
    Body a = MODEL.bodies.at[BOUND(pair.a).body], b = MODEL.bodies.at[BOUND(pair.b).body];
    int common_ancestors = describe_contact(c, pair, a, b, CONTACT(c).violation < 0.0f ? parameters.condim : 0);
    Contact contact = CONTACT(c);
    SOFT(c).tangent = vec4(first_tangent(pair, contact.normal), 0.0f);
    SOFT(c).tree_a = a.tree;
    SOFT(c).tree_b = b.tree;
    SOFT(c).width = a.ancestor_count + b.ancestor_count - 2 * common_ancestors;
    list_contact(c, a.tree, b.tree);

    SolParams sol_params = parameters.sol_params;
    float d = impedance(sol_params, abs(contact.violation));
    Cone cone = make_cone(contact, d);
    SOFT(c).friction[0] = vec4(cone.friction.linear, cone.mass);
    SOFT(c).friction[1] = vec4(cone.friction.angular, cone.mu);

    Spatial velocity = into_frame(soft_frame(c), relative_velocity(pair, contact.position));
    Spatial residual = scaled(sol_params.friction_damping, velocity);
    residual.linear.x = sol_params.damping * velocity.linear.x + sol_params.stiffness * d * contact.violation;
    STORE_SOFT_ROWS(c, residual, residual);
}

#endif
