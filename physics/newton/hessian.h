// An island's Hessian H = M + J' W J, where W is the curvature of its rows' costs.
//
// Rows and columns are numbered by the dofs' places in the island. The upper triangle is stored by its envelope
// (skyline): row k runs from the diagonal to its last non-zero. A dof's descendants follow it, so unless a constraint
// joins two branches, the envelope is exactly the sparsity of M. Rows are padded with zeros to whole quads.
//
// If the envelope is too large to factor, each row is cut off where its tree ends. That leaves the block diagonal of H.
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
    int end;            // one past its last column
    float pivot;        // the diagonal entry, whose own place in the row holds zero
    float least_pivot;  // H >= M, so no pivot of H is less than M's
};

#define PIVOT(place) ARENA(args.arena.hessian_rows + 4 * (place) + 2)

FN HessianRow hessian_row(int place) {
    vec4 packed_row = load4(args.arena.hessian_rows + 4 * place);
    HessianRow row = {floatBitsToInt(packed_row.x), floatBitsToInt(packed_row.y), packed_row.z, packed_row.w};
    return row;
}

FN void store_hessian_row(int place, HessianRow row) {
    store4(args.arena.hessian_rows + 4 * place,
           vec4(intBitsToFloat(row.origin), intBitsToFloat(row.end), row.pivot, row.least_pivot));
}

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
    FOR_GROUPS(c, dof.tree) {
        if (side_of(k, dof, c) != 0.0f) last = max(last, max(CONTACT(c).last_dof_a, CONTACT(c).last_dof_b));
    }
    return last;
}

FN int last_dof_of_tree(int k) {
    return MODEL.dofs.at[MODEL.ancestors.at[MODEL.dofs.at[k].first_ancestor].dof].end - 1;
}

// Numbers the island's dofs, and lays out the envelope. Returns whether that is all of H, and not its block diagonal.
FN bool lay_out_hessian(Island island) {
    int count = island.end_of_dofs - island.first;
    FOR_EACH(place, 0, count) store_int(args.arena.places + MEMBER(island.first + place), place);
    end_phase();

    bool is_whole = true;
    for (;; is_whole = false) {
        int list = open_list();
        FOR_EACH_IN_ORDER(place, count) {
            int k = MEMBER(island.first + min(place, count - 1)), start = place & -QUAD;
            int end = place_of(is_whole ? last_coupled_dof(k) : min(last_coupled_dof(k), last_dof_of_tree(k))) + 1;
            int first = append(place < count ? whole_quads(end) - start : 0, list);
            HessianRow row = {args.arena.hessian + first - start, end, 0.0f, 0.0f};
            if (place < count) store_hessian_row(place, row);
        }
        if (close_list(list) <= MAX_HESSIAN_FLOATS || !is_whole) break;
    }
    return is_whole;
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

// The wrench W J e_k of the group's contacts, about the first one's position, for a dof with the twist `motion` there.
FN Spatial group_reaction(int first, Spatial motion) {
    Spatial reaction = zero_spatial();
    int end = SOFT(first).end_of_group;
    FOR_RANGE(c, first, end) {
        vec3 arm = CONTACT(c).position - CONTACT(first).position;
        reaction = add(reaction, shift_force(contact_reaction(c, shift_motion(motion, arm)), arm));
    }
    return reaction;
}

// Adds the wrench's force on each dof from k on, among those of MODEL.ancestors[first] up to [end].
FN void add_chain_forces(HessianRow row, int k, int first, int end, Spatial wrench) {
    NO_UNROLL for (int i = end - 1; i >= first; --i) {
        int m = MODEL.ancestors.at[i].dof;
        if (m < k) break;
        add_to_row(row, m, spatial_dot(dof_motion(m), wrench));
    }
}

FN void add_contact_curvatures(HessianRow row, int k, Dof dof) {
    FOR_GROUPS(c, dof.tree) {
        float sense = side_of(k, dof, c);
        if (sense == 0.0f) continue;
        Contact contact = CONTACT(c);
        Spatial motion = shift_motion(dof_motion(k), contact.position - tree_origin(dof.tree));
        Spatial reaction = group_reaction(c, scaled(sense, motion));
        if (contact.last_dof_b >= k) {
            add_chain_forces(row, k, contact.first_ancestor_b + contact.common_ancestors,
                             contact.first_ancestor_b + contact.ancestor_count_b,
                             shift_force(reaction, contact.position - tree_origin(SOFT(c).tree_b)));
        }
        if (contact.last_dof_a >= k) {
            add_chain_forces(row, k, contact.first_ancestor_a + contact.common_ancestors,
                             contact.first_ancestor_a + contact.ancestor_count_a,
                             shift_force(scaled(-1.0f, reaction), contact.position - tree_origin(SOFT(c).tree_a)));
        }
    }
}

// Each lane fills whole rows, so the sums have a fixed order.
FN void fill_hessian_row(int place, int k) {
    Dof dof = MODEL.dofs.at[k];
    HessianRow row = hessian_row(place);
    FOR_STEPS(column, place & -QUAD, row.end, QUAD) store4(row.origin + column, vec4(vec3(0.0f), 0.0f));
    FOR_RANGE(i, 0, dof.end - k) ARENA(row.origin + place + i) = ARENA(args.arena.inertia + dof.column + i);
    add_derived_curvatures(row, dof);
    add_contact_curvatures(row, k, dof);

    row.pivot = (1.0f + PIVOT_ROUNDING) * (ARENA(row.origin + place) + COORDINATE_CURVATURE(k));
    row.least_pivot = max(1.0f / (INVERSE_FACTOR(dof.column) * INVERSE_FACTOR(dof.column)), PIVOT_ROUNDING * row.pivot);
    ARENA(row.origin + place) = 0.0f;
    store_hessian_row(place, row);
}

#endif
