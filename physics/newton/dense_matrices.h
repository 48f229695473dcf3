// An island's M, J and Hessian as dense matrices, for a world whose coordinates and contacts each fit in a GPU's warp.
//
// Lane i has the island's coordinate i: first the dofs, and then the derived coordinates. Each contact has one, two or
// four neighbouring lanes. Dense rows run backwards from the last dof, as register_solve.h holds them.
//
// With a square root of each constraint's curvature, W = R' R, the Hessian is M + (R J)' (R J). A lane adds to its own
// row of that, in registers. In this form the matrix is symmetric to the bit, as the elimination needs.
#ifndef TRINE_PHYSICS_NEWTON_DENSE_MATRICES_H
#define TRINE_PHYSICS_NEWTON_DENSE_MATRICES_H

#include "physics/newton/contact_cost.h"
#include "physics/newton/jacobian_products.h"
#include "physics/newton/register_solve.h"
#include "physics/step/arena.h"

FN bool solves_densely(int contacts) {
    return WARP > 1 && LANES == WARP && max(coordinate_count(), contacts) <= min(WARP, DENSE_SIZE) &&
           MODEL.constraints.noslip_iterations == 0;
}

// An island, as one lane sees it.
struct DenseIsland {
    int dofs, coordinates, contacts;  // their numbers
    int coordinate;                   // this lane's, or else the last
    int contact;                      // the same, or zero if there is none
    RowPart share;                    // in that contact, which it counts within the island
    uint contact_dofs;                // a bit for each dof that moves the contact: the highest for the last dof
};

FN bool has_dof(DenseIsland island) { return lane() < island.dofs; }
FN bool has_coordinate(DenseIsland island) { return lane() < island.coordinates; }
FN int derived_count(DenseIsland island) { return island.coordinates - island.dofs; }
FN int lane_of_contact(DenseIsland island, int i) { return i * island.share.parts; }

// This lane's place in a dense row. Lanes without a dof have the padding.
FN int own_column(DenseIsland island) { return has_dof(island) ? island.dofs - 1 - lane() : lane(); }

// The arena has three rows through which the lanes share values, and then M.
FN int shared_row(int i) { return args.arena.blocks + DENSE_SIZE * i; }
FN int inertia_row(int i) { return shared_row(DENSE_SHARED_ROWS) + dense_stride(MODEL.nv) * i; }
FN int own_inertia_row(DenseIsland island) { return inertia_row(min(lane(), island.dofs - 1)); }

FN void fill_dense_inertia(DenseIsland island) {
    FOR_EACH(quad, inertia_row(0) / QUAD, inertia_row(island.dofs) / QUAD) store4(QUAD * quad, vec4(vec3(0.0f), 0.0f));
    end_phase();
    FOR_EACH(i, 0, island.dofs) {
        Dof dof = MODEL.dofs.at[island.coordinate];
        FOR_RANGE(n, dof.first_ancestor, dof.first_ancestor + dof.ancestor_count) {
            Ancestor ancestor = MODEL.ancestors.at[n];
            int above = island.coordinate - ancestor.dof;
            float entry = INERTIA(ancestor.entry);
            ARENA(inertia_row(i) + own_column(island) + above) = entry;
            ARENA(inertia_row(i - above) + own_column(island)) = entry;
        }
    }
}

// J is in device memory, with a slot for each derived coordinate and then each contact. A slot has the force rows of
// each column, and then, if the model has them, their torque rows.
#define DENSE_JACOBIAN(island, slot, part, column)               \
    STORED(dense_jacobians, args.workspace.dense_jacobian_quads, \
           (((slot) << MODEL.has_torques) + (part)) * (island).dofs + (column))

FN int last_column(DenseIsland island, int column) { return min(column, island.dofs - 1); }

FN float derived_entry(DenseIsland island, int l) {
    return has_dof(island) ? DENSE_JACOBIAN(island, l, 0, own_column(island)).x : 0.0f;
}

FN Spatial contact_column(DenseIsland island, int i, int column) {
    int slot = derived_count(island) + i;
    return spatial(MODEL.has_torques != 0 ? vec3(DENSE_JACOBIAN(island, slot, 1, column)) : vec3(0.0f),
                   vec3(DENSE_JACOBIAN(island, slot, 0, column)));
}

FN void fill_derived_rows(DenseIsland island) {
    FOR_RANGE(l, 0, derived_count(island)) {
        DerivedCoordinate derived = DERIVED(warp_read(island.coordinate, island.dofs + l) - MODEL.nv);
        float entry = 0.0f;
        FOR_RANGE(n, derived.first_nonzero, derived.first_nonzero + derived.nonzero_count)
            entry = MODEL.jacobian_entries.at[n].dof == island.coordinate ? JACOBIAN(n) : entry;
        if (has_dof(island)) DENSE_JACOBIAN(island, l, 0, own_column(island)) = vec4(entry, 0.0f, 0.0f, 0.0f);
    }
}

// Returns contact_dofs.
FN uint fill_contact_rows(DenseIsland island) {
    int k = has_dof(island) ? island.coordinate : 0;
    Dof dof = MODEL.dofs.at[k];
    Spatial motion = dof_motion(k);
    vec3 origin = tree_origin(dof.tree);
    uint own_dofs = 0u;
    FOR_RANGE(i, 0, island.contacts) {
        int c = warp_read(island.contact, lane_of_contact(island, i)), slot = derived_count(island) + i;
        float sense =
            float(on_chain(k, dof.end, CONTACT(c).last_dof_b)) - float(on_chain(k, dof.end, CONTACT(c).last_dof_a));
        Spatial column = into_frame(soft_frame(c), scaled(sense, shift_motion(motion, CONTACT(c).position - origin)));
        uint moving = warp_ballot(has_dof(island) && sense != 0.0f);
        own_dofs = i == island.share.contact ? moving << uint(DENSE_SIZE - island.dofs) : own_dofs;
        if (has_dof(island)) {
            DENSE_JACOBIAN(island, slot, 0, own_column(island)) = vec4(column.linear, 0.0f);
            if (MODEL.has_torques != 0)
                DENSE_JACOBIAN(island, slot, 1, own_column(island)) = vec4(column.angular, 0.0f);
        }
    }
    return own_dofs;
}

FN DenseIsland make_dense_island(Island members) {
    int coordinates = members.end_of_coordinates - members.first, contacts = contact_count(members);
    RowPart share = row_part(lane(), contacts);
    DenseIsland island = {members.end_of_dofs - members.first,
                          coordinates,
                          contacts,
                          MEMBER(members.first + min(lane(), coordinates - 1)),
                          contacts > 0 ? MEMBER(members.end_of_coordinates + share.contact) : 0,
                          share,
                          0u};
    fill_dense_inertia(island);
    fill_derived_rows(island);
    island.contact_dofs = fill_contact_rows(island);
    end_phase();
    return island;
}

// A vector p, and its products with M and J.
struct DenseProducts {
    float rate;     // of this lane's coordinate: p itself for a dof, and J p for a derived coordinate
    float inertia;  // M p
    Spatial contact_rate;
};

// These two read the vector from the first shared row.
FN float dense_inertia_product(DenseIsland island) {
    float first = 0.0f, second = 0.0f;
    FOR_STEPS(column, 0, island.dofs, 2 * QUAD) {
        int at = own_inertia_row(island) + column, p = shared_row(0) + column;
        first += dot(load4(at), load4(p));
        second += dot(load4(at + QUAD), load4(p + QUAD));
    }
    return has_dof(island) ? first + second : 0.0f;
}

FN Spatial dense_contact_product(DenseIsland island) {
    Spatial sum = zero_spatial();
    FOR_STEPS(first, ROW_STRIDE * island.share.part, island.dofs, ROW_STRIDE * island.share.parts) {
        FOR_OWNED(n, ROW_STRIDE) {
            float p = first + n < island.dofs ? ARENA(shared_row(0) + first + n) : 0.0f;
            sum = add_scaled(sum, p, contact_column(island, island.share.contact, last_column(island, first + n)));
        }
    }
    return add_part(add_part(sum, island.share, 1), island.share, 2);
}

// `p` is the element of this lane's dof.
FN DenseProducts multiply_densely(DenseIsland island, float p) {
    DenseProducts products = {has_dof(island) ? p : 0.0f, 0.0f, zero_spatial()};
    ARENA(shared_row(0) + own_column(island)) = products.rate;
    warp_sync();
    products.inertia = dense_inertia_product(island);
    if (island.contacts > 0) products.contact_rate = dense_contact_product(island);
    FOR_RANGE(l, 0, derived_count(island)) {
        float rate = warp_sum(derived_entry(island, l) * products.rate);
        products.rate = lane() == island.dofs + l ? rate : products.rate;
    }
    warp_sync();
    return products;
}

FN Spatial read_rows(Spatial rows, int from) {
    return spatial(MODEL.has_torques != 0 ? warp_read3(rows.angular, from) : vec3(0.0f), warp_read3(rows.linear, from));
}

FN Spatial own_contact_column(DenseIsland island, int i) {
    return contact_column(island, i, last_column(island, own_column(island)));
}

// This lane's element of J' f, from the forces of its coordinate and of its contact.
FN float dense_constraint_force(DenseIsland island, float coordinate_force, Spatial contact_force) {
    float sum = coordinate_force;
    FOR_RANGE(l, 0, derived_count(island))
        sum += derived_entry(island, l) * warp_read(coordinate_force, island.dofs + l);
    FOR_RANGE(i, 0, island.contacts)
        sum += spatial_dot(own_contact_column(island, i), read_rows(contact_force, lane_of_contact(island, i)));
    return sum;
}

FN EightEntries load_inertia_entries(DenseIsland island, int column) {
    EightEntries entries = {vec4(vec3(0.0f), 0.0f), vec4(vec3(0.0f), 0.0f)};
    if (column >= WARP || column >= island.dofs) return entries;
    entries.first = load4(own_inertia_row(island) + column);
    entries.second = load4(own_inertia_row(island) + column + QUAD);
    return entries;
}

FN vec4 add_shared_rows(vec4 sum, vec3 weights, int column) {
    return sum + weights.x * load4(shared_row(0) + column) + weights.y * load4(shared_row(1) + column) +
           weights.z * load4(shared_row(2) + column);
}

// The same for eight columns, unless `dofs` has none of them.
FN void add_shared_rows(REF(EightEntries) sums, vec3 weights, int column, uint dofs) {
    if (column >= WARP || (dofs << uint(column)) >> 24u == 0u) return;
    sums.first = add_shared_rows(sums.first, weights, column);
    sums.second = add_shared_rows(sums.second, weights, column + QUAD);
}

// Adds B' B for three rows B, of which this lane has its own column. The diagonal entry is also summed apart.
FN void add_outer_products(REF(RegisterRow) row, DenseIsland island, vec3 own, uint dofs) {
    FOR_OWNED(i, DENSE_SHARED_ROWS) ARENA(shared_row(i) + own_column(island)) = own[i];
    warp_sync();
    add_shared_rows(row.from_0, own, 0, dofs);
    add_shared_rows(row.from_8, own, 8, dofs);
    add_shared_rows(row.from_16, own, 16, dofs);
    add_shared_rows(row.from_24, own, 24, dofs);
    row.diagonal += squared(own);
    warp_sync();
}

FN void add_derived_curvatures(REF(RegisterRow) row, DenseIsland island, float curvature) {
    FOR_STEPS(first, 0, derived_count(island), DENSE_SHARED_ROWS) {
        float own[DENSE_SHARED_ROWS];
        FOR_OWNED(i, DENSE_SHARED_ROWS) {
            int l = min(first + i, derived_count(island) - 1);
            own[i] = float(l == first + i) * sqrt(warp_read(curvature, island.dofs + l)) * derived_entry(island, l);
        }
        add_outer_products(row, island, vec3(own[0], own[1], own[2]), ~0u << uint(DENSE_SIZE - island.dofs));
    }
}

FN void add_contact_curvatures(REF(RegisterRow) row, DenseIsland island, Cone cone, ContactHessian curvature) {
    if (island.contacts == 0) return;
    HessianRoot own = square_root(cone, curvature);
    NO_UNROLL for (uint left = warp_ballot(island.share.is_first && !is_zero(curvature)); left != 0u;
                   left &= left - 1u) {
        int from = findLSB(left);
        HessianRoot root = {read_rows(own.diagonal, from), read_rows(own.column, from), read_rows(own.row, from)};
        Spatial rows = root_times(root, own_contact_column(island, warp_read(island.share.contact, from)));
        uint dofs = warp_read(island.contact_dofs, from);
        FOR_RANGE(part, 0, 1 + MODEL.has_torques)
            add_outer_products(row, island, part == 0 ? rows.linear : rows.angular, dofs);
    }
}

// This lane's element of the solution of H x = rhs, given the curvatures of its coordinate and of its contact.
FN float solve_dense_hessian(DenseIsland island, float curvature, Cone cone, ContactHessian contact, float rhs) {
    RegisterRow row = {load_inertia_entries(island, 0),
                       load_inertia_entries(island, 8),
                       load_inertia_entries(island, 16),
                       load_inertia_entries(island, 24),
                       rhs,
                       ARENA(own_inertia_row(island) + last_column(island, own_column(island))) + curvature,
                       0.0f};
    add_derived_curvatures(row, island, curvature);
    add_contact_curvatures(row, island, cone, contact);
    row.diagonal = max(PIVOT_ROUNDING * row.diagonal, SMALLEST_PIVOT);
    row.addend = curvature + row.diagonal;
    return solve_rows(island.dofs, row);
}

#endif
