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
    store_coefficient(column, c, k, in_column, in_row);
}

FN void make_contact_jacobians(int contacts) {
    int coefficients = lay_out_columns(contacts);
    FOR_EACH(c, 0, contacts) pad_row(c, SOFT(c).width);
    FOR_EACH(in_column, 0, coefficients) fill_jacobian_coefficient(in_column);
    end_phase();
}

// It is a phase of its own, because the product with M reads whole quads of SEARCH.
FN void multiply_derived_jacobians(Island island) {
    if (island.end_of_dofs == island.end_of_coordinates) return;
    FOR_EACH(m, island.end_of_dofs, island.end_of_coordinates) {
        SEARCH(MEMBER(m)) =
            jacobian_row_product(DERIVED(MEMBER(m) - MODEL.nv), args.arena.jacobian, args.arena.search, false);
    }
    end_phase();
}

// The rows of J p of the island's contact that `share` is a part of. Its index becomes that among all contacts.
FN Spatial contact_rate(Island island, REF(RowPart) share) {
    share.contact = MEMBER(island.end_of_coordinates + share.contact);
    return row_product(share, SOFT(share.contact).width, args.arena.search, false);
}

// Stores M p and J p, for the direction p in SEARCH. If p is qacc_smooth, then M p is known.
FN void multiply_search(Island island, bool is_qacc_smooth) {
    multiply_derived_jacobians(island);
    FOR_EACH(m, island.first, island.end_of_dofs) {
        int k = MEMBER(m);
        INERTIA_SEARCH(k) = is_qacc_smooth ? QFRC_SMOOTH(k) : inertia_product(k, args.arena.search);
    }
    FOR_EACH(i, 0, count_row_parts(contact_count(island))) {
        RowPart share = row_part(i, contact_count(island));
        Spatial rate = contact_rate(island, share);
        if (share.is_first) STORE_SOFT_ROWS(share.contact, rate, rate);
    }
    end_phase();
}

// AT_ONCE terms of a column's sum from `first` on, for the contacts' forces (0) or torques (1).
FN float column_force(PTR(vec4) all, int kind, int first, int end) {
    float sum = 0.0f;
    FOR_OWNED(i, AT_ONCE) {
        vec4 entries = all.at[first_coefficient() + min(first + i, end - 1)];
        float term = dot(vec3(entries), vec3(SOFT(index_of(entries)).force[kind]));
        sum += i == 0 || first + i < end ? term : 0.0f;
    }
    return sum;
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
    FOR_STEPS(first, column_start(k), end, AT_ONCE) {
        sum += column_force(args.workspace.force_by_column, 0, first, end);
        if (MODEL.has_torques != 0) sum += column_force(args.workspace.torque_by_column, 1, first, end);
    }
    return sum;
}

#endif
