// The Jacobian J of the contacts' rows, and products with that of all an island's rows, and with its transpose.
//
// A contact's column for a dof is that dof's cdof, taken at the contact's position and in its frame. It is stored as
// constraint/contact_sparsity.h says, and a row lists its dofs in ascending order.
#ifndef TRINE_PHYSICS_NEWTON_JACOBIAN_PRODUCTS_H
#define TRINE_PHYSICS_NEWTON_JACOBIAN_PRODUCTS_H

#include "physics/constraint/contact_frame.h"
#include "physics/constraint/contact_sparsity.h"
#include "physics/dynamics/inertia.h"
#include "physics/newton/islands.h"
#include "physics/step/arena.h"

#define SEARCH(i) ARENA(args.arena.search + (i))
#define INERTIA_SEARCH(k) ARENA(args.arena.inertia_search + (k))

// Computes one coefficient, and stores it by column and by row.
FN void fill_jacobian_coefficient(int in_column) {
    vec4 pending = COEFFICIENT(force_by_column, in_column);
    int k = int(pending.x), c = index_of(pending);
    Dof dof = MODEL.dofs.at[k];
    bool on_b = on_chain(k, dof.end, CONTACT(c).last_dof_b);
    Spatial motion = shift_motion(dof_motion(k), CONTACT(c).position - tree_origin(dof.tree));
    Spatial column = into_frame(soft_frame(c), scaled(on_b ? 1.0f : -1.0f, motion));

    // The dofs that move one body alone are all before, or all after, those that move the other alone.
    int shared_dofs = CONTACT(c).common_ancestors, in_row = row_start(c) + dof.ancestor_count - 1 - shared_dofs;
    if (k > (on_b ? CONTACT(c).last_dof_a : CONTACT(c).last_dof_b))
        in_row += (on_b ? CONTACT(c).ancestor_count_a : CONTACT(c).ancestor_count_b) - shared_dofs;
    ASSERT(in_row >= row_start(c) && in_row < row_start(c) + SOFT(c).width);

    COEFFICIENT(force_by_column, in_column) = coefficient(column.linear, c);
    COEFFICIENT(force_by_row, in_row) = coefficient(column.linear, k);
    if (MODEL.has_torques == 0) return;
    COEFFICIENT(torque_by_column, in_column) = coefficient(column.angular, c);
    COEFFICIENT(torque_by_row, in_row) = coefficient(column.angular, k);
}

FN void make_contact_jacobians(int contacts) {
    int coefficients = lay_out_columns(contacts);
    FOR_EACH(in_column, 0, coefficients) fill_jacobian_coefficient(in_column);
    end_phase();
}

// The contact's rows of J p.
FN Spatial contact_rate(int c) {
    Spatial rate = zero_spatial();
    int end = row_start(c) + SOFT(c).width;
    FOR_RANGE(i, row_start(c), end) {
        vec4 force = COEFFICIENT(force_by_row, i);
        float search = SEARCH(index_of(force));
        rate.linear += search * vec3(force);
        if (MODEL.has_torques != 0) rate.angular += search * vec3(COEFFICIENT(torque_by_row, i));
    }
    return rate;
}

// Stores M p and J p, for the direction p in SEARCH. If p is qacc_smooth, then M p is known.
FN void multiply_search(Island island, bool is_qacc_smooth) {
    FOR_EACH(m, island.first, island.end_of_coordinates) {
        int i = MEMBER(m);
        if (is_dof(i)) {
            INERTIA_SEARCH(i) =
                is_qacc_smooth ? QFRC_SMOOTH(i) : inertia_product(args.arena.inertia, i, args.arena.search);
        } else {
            SEARCH(i) = jacobian_row_product(MODEL.derived_coordinates.at[i - MODEL.nv], args.arena.jacobian,
                                             args.arena.search, false);
        }
    }
    FOR_EACH(m, island.end_of_coordinates, island.end) {
        int c = MEMBER(m);
        STORE_SOFT_ROWS(c, rate, contact_rate(c));
    }
    end_phase();
}

// Element k of J' f, where f is COORDINATE_FORCE and the contacts' forces.
FN float constraint_force(int k) {
    Dof dof = MODEL.dofs.at[k];
    float sum = COORDINATE_FORCE(k);
    FOR_RANGE(i, 0, dof.nonzero_count) {
        JacobianColumnEntry entry = MODEL.jacobian_by_dof.at[dof.first_nonzero + i];
        sum += JACOBIAN(entry.nonzero) * COORDINATE_FORCE(MODEL.nv + entry.derived);
    }
    int end = column_start(k + 1);
    FOR_RANGE(i, column_start(k), end) {
        vec4 force = COEFFICIENT(force_by_column, i);
        int c = index_of(force);
        sum += dot(vec3(force), vec3(SOFT(c).force[0]));
        if (MODEL.has_torques != 0) sum += dot(vec3(COEFFICIENT(torque_by_column, i)), vec3(SOFT(c).force[1]));
    }
    return sum;
}

#endif
