// An island's Hessian H = M + J' W J, where W is the curvature of its rows' costs.
//
// Rows and columns are numbered by the dofs' places in the island, which are padded to whole quads. The upper triangle
// is stored by its envelope (skyline): a quad's four rows run from the diagonal to the last quad in which they have a
// non-zero. A dof's descendants follow it, so unless a constraint joins two branches, that is nearly the sparsity of M.
//
// If the envelope is too large to factor, each tree is padded to whole quads, and its rows are cut off where it ends.
// That leaves the block diagonal of H.
#ifndef TRINE_PHYSICS_NEWTON_HESSIAN_H
#define TRINE_PHYSICS_NEWTON_HESSIAN_H

#include "physics/newton/contact_cost.h"
#include "physics/newton/jacobian_products.h"
#include "physics/step/arena.h"

// The rounding error of a pivot, relative to its diagonal entry. Each diagonal entry is raised by that much, which
// keeps the factorisation stable however stiff the rows are. That changes the directions, and not the minimum.
CONST float PIVOT_ROUNDING = 3e-7f;

struct HessianRow {
    int origin;         // the arena's offset of column 0, had the row one; a multiple of QUAD
    int end;            // one past its last column; a multiple of QUAD
    int dof;            // or NONE, for padding
    float least_pivot;  // H >= M, so no pivot of H is less than M's
};

FN HessianRow hessian_row(int place) {
    vec4 bits = load4(args.arena.hessian_rows + 4 * place);
    HessianRow row = {floatBitsToInt(bits.x), floatBitsToInt(bits.y), floatBitsToInt(bits.z), bits.w};
    return row;
}

FN void store_hessian_row(int place, HessianRow row) {
    store4(args.arena.hessian_rows + 4 * place,
           vec4(intBitsToFloat(row.origin), intBitsToFloat(row.end), intBitsToFloat(row.dof), row.least_pivot));
}

// How an island's Hessian is laid out.
struct Envelope {
    int places;
    bool is_whole;  // whether it is all of H, and not its block diagonal
};

FN int whole_quads(int floats) { return (floats + QUAD - 1) & -QUAD; }

// The last dof that shares a row of J or an entry of M with dof k.
FN int last_coupled_dof(int k) {
    Dof dof = MODEL.dofs.at[k];
    int last = dof.end - 1;
    FOR_RANGE(i, 0, dof.nonzero_count) {
        int l = MODEL.jacobian_by_dof.at[dof.first_nonzero + i].derived;
        int end = MODEL.derived_coordinates.at[l].first_nonzero + MODEL.derived_coordinates.at[l].nonzero_count;
        if (has_scalar_rows(MODEL.nv + l)) last = max(last, MODEL.jacobian_entries.at[end - 1].dof);
    }
    FOR_RANGE(i, column_start(k), column_start(k + 1)) {
        int c = index_of(COEFFICIENT(force_by_column, i));
        last = max(last, max(CONTACT(c).last_dof_a, CONTACT(c).last_dof_b));
    }
    return last;
}

FN int root_dof(int k) { return MODEL.ancestors.at[MODEL.dofs.at[k].first_ancestor].dof; }
FN int last_dof_of_tree(int k) { return MODEL.dofs.at[root_dof(k)].end - 1; }

// Gives each dof its place, and each place its dof. Returns the number of places.
FN int number_places(Island island, bool is_whole) {
    int count = island.end_of_dofs - island.first, list = open_list();
    FOR_EACH_IN_ORDER(i, count) {
        int k = MEMBER(island.first + min(i, count - 1));
        int before = is_whole ? i : k - root_dof(k);
        bool is_padded = is_whole ? i == count - 1 : k == last_dof_of_tree(k);
        int places = i >= count ? 0 : is_padded ? whole_quads(before + 1) - before : 1;
        int place = append(places, list);
        if (i < count) store_int(args.arena.places + k, place);
        FOR_RANGE(n, 0, places) {
            HessianRow row = {0, 0, n == 0 ? k : NONE, 1.0f};
            store_hessian_row(place + n, row);
        }
    }
    return close_list(list);
}

// One past the last column of the quad of rows that starts at place `first`.
FN int end_of_quad(int first, bool is_whole) {
    int last = NONE;
    FOR_RANGE(place, first, first + QUAD) {
        int k = hessian_row(place).dof;
        if (k != NONE) last = max(last, is_whole ? last_coupled_dof(k) : min(last_coupled_dof(k), last_dof_of_tree(k)));
    }
    return whole_quads(place_of(last) + 1);
}

// Gives each row its origin and its end. Returns the number of floats in all.
FN int place_rows(Envelope envelope) {
    int list = open_list();
    FOR_EACH_IN_ORDER(quad, envelope.places / QUAD) {
        int k = QUAD * quad, width = k < envelope.places ? end_of_quad(k, envelope.is_whole) - k : 0;
        // The cap keeps the sum of an envelope that is far too large from overflowing.
        int floats = envelope.is_whole ? min(QUAD * width, MAX_HESSIAN_FLOATS + 1) : QUAD * width;
        int first = args.arena.hessian + append(floats, list);
        FOR_RANGE(i, 0, min(width, QUAD)) {
            HessianRow row = {first + i * width - k, k + width, hessian_row(k + i).dof, 1.0f};
            store_hessian_row(k + i, row);
        }
    }
    return close_list(list);
}

FN Envelope lay_out_hessian(Island island) {
    Envelope envelope = {0, true};
    for (;; envelope.is_whole = false) {
        envelope.places = number_places(island, envelope.is_whole);
        if (place_rows(envelope) <= MAX_HESSIAN_FLOATS || !envelope.is_whole) break;
    }
    return envelope;
}

FN void add_to_row(HessianRow row, int dof, float value) {
    if (place_of(dof) < row.end) ARENA(row.origin + place_of(dof)) += value;
}

FN void add_derived_curvatures(HessianRow row, Dof dof) {
    FOR_RANGE(i, 0, dof.nonzero_count) {
        JacobianColumnEntry own = MODEL.jacobian_by_dof.at[dof.first_nonzero + i];
        float weight = COORDINATE_CURVATURE(MODEL.nv + own.derived) * JACOBIAN(own.nonzero);
        if (weight == 0.0f) continue;
        int end = MODEL.derived_coordinates.at[own.derived].first_nonzero +
                  MODEL.derived_coordinates.at[own.derived].nonzero_count;
        FOR_RANGE(other, own.nonzero, end)
            add_to_row(row, MODEL.jacobian_entries.at[other].dof, weight * JACOBIAN(other));
    }
}

// Adds J' W J e_k of each contact that dof k moves, from the end of the contact's row back to k.
FN void add_contact_curvatures(HessianRow row, int k) {
    int end = column_start(k + 1);
    FOR_RANGE(i, column_start(k), end) {
        vec4 own = COEFFICIENT(force_by_column, i);
        int c = index_of(own);
        if (!has_curvature(c)) continue;
        vec3 own_torque = MODEL.has_torques != 0 ? vec3(COEFFICIENT(torque_by_column, i)) : vec3(0.0f);
        Spatial reaction = hessian_times(contact_hessian(c), spatial(own_torque, vec3(own)));
        NO_UNROLL for (int n = row_start(c) + SOFT(c).width - 1;; --n) {
            vec4 force = COEFFICIENT(force_by_row, n);
            float entry = dot(vec3(force), reaction.linear);
            if (MODEL.has_torques != 0) entry += dot(vec3(COEFFICIENT(torque_by_row, n)), reaction.angular);
            add_to_row(row, index_of(force), entry);
            if (index_of(force) == k) break;
        }
    }
}

// Each lane fills whole rows, so the sums have a fixed order.
FN void fill_hessian_row(int place) {
    HessianRow row = hessian_row(place);
    FOR_STEPS(column, place & -QUAD, row.end, QUAD) store4(row.origin + column, vec4(vec3(0.0f), 0.0f));
    if (row.dof == NONE) return;

    int k = row.dof;
    Dof dof = MODEL.dofs.at[k];
    FOR_RANGE(i, 0, dof.end - k) ARENA(row.origin + place + i) = ARENA(args.arena.inertia + dof.column + i);
    add_derived_curvatures(row, dof);
    add_contact_curvatures(row, k);

    float diagonal = (1.0f + PIVOT_ROUNDING) * (ARENA(row.origin + place) + COORDINATE_CURVATURE(k));
    ARENA(row.origin + place) = diagonal;
    row.least_pivot = max(1.0f / (INVERSE_FACTOR(dof.column) * INVERSE_FACTOR(dof.column)), PIVOT_ROUNDING * diagonal);
    store_hessian_row(place, row);
}

#endif
