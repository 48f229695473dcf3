// An island's Hessian H = M + J' W J, where W is the curvature of its rows' costs, as the matrix of block_matrix.h.
//
// Unless a constraint joins two branches of a tree, H has the envelope of M. If the envelope is too large to factor,
// each tree becomes a component, and the entries between trees are left out. That leaves the block diagonal of H.
#ifndef TRINE_PHYSICS_NEWTON_HESSIAN_H
#define TRINE_PHYSICS_NEWTON_HESSIAN_H

#include "physics/newton/contact_cost.h"
#include "physics/newton/inertia_solve.h"
#include "physics/newton/jacobian_products.h"
#include "physics/step/arena.h"

#define GRADIENT(k) ARENA(args.arena.gradient + (k))

struct HessianLayout {
    Envelope envelope;
    bool is_whole;  // whether it is all of H, and not its block diagonal
};

// The last dof that shares a row of J or an entry of M with dof k.
FN int last_coupled_dof(int k) {
    Dof dof = MODEL.dofs.at[k];
    int last = dof.end - 1;
    FOR_RANGE(i, 0, dof.nonzero_count) {
        int l = MODEL.jacobian_by_dof.at[dof.first_nonzero + i].derived;
        int end = DERIVED(l).first_nonzero + DERIVED(l).nonzero_count;
        if (has_scalar_rows(MODEL.nv + l)) last = max(last, MODEL.jacobian_entries.at[end - 1].dof);
    }
    int end = column_start(k + 1);
    FOR_STEPS(first, column_start(k), end, AT_ONCE) {
        FOR_OWNED(i, AT_ONCE) {
            int c = index_of(COEFFICIENT(force_by_column, min(first + i, end - 1)));
            last = max(last, max(CONTACT(c).last_dof_a, CONTACT(c).last_dof_b));
        }
    }
    return last;
}

// Numbers the dofs consecutively. Until H is filled in, the solution holds each one's last coupled dof.
FN int index_whole_island(Island island) {
    int count = island.end_of_dofs - island.first;
    FOR_EACH(index, 0, whole_quads(count)) {
        int k = MEMBER(island.first + min(index, count - 1));
        if (index < count) set_index_of_dof(k, index);
        store_int(args.arena.solution + index, last_coupled_dof(k));
    }
    end_phase();
    return block_of(whole_quads(count));
}

// Pads each tree to whole blocks. Like index_whole_island, it returns their number.
FN int index_each_tree(Island island) {
    int count = island.end_of_dofs - island.first, list = open_list();
    FOR_EACH_IN_ORDER(i, count) {
        int k = MEMBER(island.first + min(i, count - 1)), before = k - tree_of_dof(k).first_dof;
        int taken = k + 1 == tree_of_dof(k).end_of_dofs ? whole_quads(before + 1) - before : 1;
        int index = append(i < count ? taken : 0, list);
        if (i < count) set_index_of_dof(k, index);
    }
    return block_of(close_list(list));
}

// The column of blocks that begins with dof k, but for its origin.
FN BlockColumn column_from(int k, HessianLayout hessian) {
    if (hessian.is_whole) {
        int last = NONE;
        FOR_OWNED(i, QUAD) last = max(last, load_int(args.arena.solution + index_of_dof(k) + i));
        BlockColumn whole = {0, block_of(index_of_dof(last)) + 1, 0, hessian.envelope.blocks};
        return whole;
    }
    int end = block_of(index_of_dof(tree_of_dof(k).end_of_dofs - 1)) + 1;
    BlockColumn dense = {0, end, block_of(index_of_dof(tree_of_dof(k).first_dof)), end};
    return dense;
}

// Stores the columns of blocks, and returns their floats.
FN int place_columns(Island island, HessianLayout hessian) {
    int count = island.end_of_dofs - island.first, list = open_list();
    FOR_EACH_IN_ORDER(i, count) {
        int k = MEMBER(island.first + min(i, count - 1)), j = block_of(index_of_dof(k));
        bool begins_column = i < count && index_of_dof(k) == QUAD * j;
        BlockColumn column = {0, j, 0, 0};
        if (begins_column) column = column_from(k, hessian);
        // The cap keeps the sum of an envelope that is far too large from overflowing.
        int floats = BLOCK_FLOATS * (column.end - j);
        column.origin =
            append(hessian.is_whole ? min(floats, MAX_HESSIAN_FLOATS + 1) : floats, list) - BLOCK_FLOATS * j;
        if (begins_column) store_block_column(j, column);
    }
    return close_list(list);
}

FN HessianLayout lay_out_hessian(Island island) {
    HessianLayout hessian = {{0, 0, 0, 0}, true};
    for (;; hessian.is_whole = false) {
        hessian.envelope.blocks = hessian.is_whole ? index_whole_island(island) : index_each_tree(island);
        hessian.envelope.floats = place_columns(island, hessian);
        if (hessian.envelope.floats <= MAX_HESSIAN_FLOATS || !hessian.is_whole) break;
    }
    hessian.envelope.largest_component =
        hessian.is_whole ? hessian.envelope.blocks : MODEL.inertia_envelope.largest_component;
    FOR_EACH(m, island.first, island.end_of_dofs) {
        int k = MEMBER(m);
        set_column_address(k, index_of_dof(k), block_column(block_of(index_of_dof(k))));
    }
    return hessian;
}

// A row of H. It has the columns from first_dof up to its own.
struct HessianRow {
    int dof, first_dof, index;
};

FN HessianRow hessian_row(int k, bool is_whole) {
    HessianRow row = {k, is_whole ? 0 : tree_of_dof(k).first_dof, index_of_dof(k)};
    return row;
}

FN void add_derived_curvatures(HessianRow row, Dof dof) {
    FOR_RANGE(i, 0, dof.nonzero_count) {
        JacobianColumnEntry own = MODEL.jacobian_by_dof.at[dof.first_nonzero + i];
        float weight = COORDINATE_CURVATURE(MODEL.nv + own.derived) * JACOBIAN(own.nonzero);
        if (weight == 0.0f) continue;
        FOR_RANGE(other, DERIVED(own.derived).first_nonzero, own.nonzero + 1) {
            int j = MODEL.jacobian_entries.at[other].dof;
            if (j >= row.first_dof) ARENA(column_address(j) + QUAD * row.index) += weight * JACOBIAN(other);
        }
    }
}

// Adds to the row the products of `reaction` with ROW_STRIDE of a contact's coefficients, from `first` on. It loads all
// before it stores any. Returns whether the diagonal is still to come.
FN bool add_contact_products(HessianRow row, Spatial reaction, int first) {
    int addresses[ROW_STRIDE];
    float sums[ROW_STRIDE];
    bool goes_on = true;
    FOR_OWNED(i, ROW_STRIDE) {
        vec4 force = COEFFICIENT(force_by_row, first + i);
        bool is_kept = goes_on && index_of(force) >= row.first_dof;
        addresses[i] = is_kept ? column_address(index_of(force)) + QUAD * row.index : NONE;
        sums[i] = dot(vec3(force), reaction.linear);
        goes_on = goes_on && index_of(force) < row.dof;
    }
    if (MODEL.has_torques != 0) {
        FOR_OWNED(i, ROW_STRIDE) sums[i] += dot(vec3(COEFFICIENT(torque_by_row, first + i)), reaction.angular);
    }
    FOR_OWNED(i, ROW_STRIDE) sums[i] += addresses[i] != NONE ? ARENA(addresses[i]) : 0.0f;
    FOR_OWNED(i, ROW_STRIDE) {
        if (addresses[i] != NONE) ARENA(addresses[i]) = sums[i];
    }
    return goes_on;
}

// The contacts' terms are added in one of two ways. A lone warp has few rows, of which a tree's root has most of the
// work, so it takes the contacts of one pair of bodies at a time. Other teams give each row to a lane.
CONST bool ADDS_CONTACTS_IN_TURN = WARP > 1 && LANES == WARP;

// How many entries of a contact's row are before a dof that is the first of a tree.
FN int entries_before(int c, int dof) {
    if (dof == 0) return 0;
    return (CONTACT(c).last_dof_a < dof ? CONTACT(c).ancestor_count_a : 0) +
           (CONTACT(c).last_dof_b < dof ? CONTACT(c).ancestor_count_b : 0);
}

FN void add_contacts_to_row(HessianRow row) {
    int end = column_start(row.dof + 1);
    FOR_RANGE(i, column_start(row.dof), end) {
        vec4 force = COEFFICIENT(force_by_column, i);
        vec3 torque = MODEL.has_torques != 0 ? vec3(COEFFICIENT(torque_by_column, i)) : vec3(0.0f);
        ContactHessian curvature = contact_hessian(index_of(force));
        if (is_zero(curvature)) continue;
        Spatial reaction = hessian_times(curvature, spatial(torque, vec3(force)));
        int n = row_start(index_of(force)) + entries_before(index_of(force), row.first_dof) / ROW_STRIDE * ROW_STRIDE;
        NO_UNROLL while (add_contact_products(row, reaction, n)) n += ROW_STRIDE;
    }
}

FN mat3 three_columns(PTR(vec4) all, int first) {
    int at = first_coefficient() + first;
    return mat3(vec3(all.at[at]), vec3(all.at[at + 1]), vec3(all.at[at + 2]));
}

// Adds the products of one contact's entry i with its ROW_STRIDE entries from j on.
FN vec3 add_tile_row(vec3 sums, int c, int i, int j) {
    vec3 force = vec3(COEFFICIENT(force_by_row, row_start(c) + i));
    vec3 torque = MODEL.has_torques != 0 ? vec3(COEFFICIENT(torque_by_row, row_start(c) + i)) : vec3(0.0f);
    Spatial reaction = hessian_times(contact_hessian(c), spatial(torque, force));
    sums += reaction.linear * three_columns(args.workspace.force_by_row, row_start(c) + j);
    if (MODEL.has_torques != 0)
        sums += reaction.angular * three_columns(args.workspace.torque_by_row, row_start(c) + j);
    return sums;
}

// Adds those sums to the entries of H that are in its lower triangle.
FN void add_to_hessian(vec3 sums, int c, int i, int j, bool is_whole) {
    HessianRow row = hessian_row(index_of(COEFFICIENT(force_by_row, row_start(c) + i)), is_whole);
    int addresses[ROW_STRIDE];
    float entries[ROW_STRIDE];
    FOR_OWNED(n, ROW_STRIDE) {
        int column = index_of(COEFFICIENT(force_by_row, row_start(c) + j + n));
        addresses[n] = j + n <= i && column >= row.first_dof ? column_address(column) + QUAD * row.index : NONE;
    }
    FOR_OWNED(n, ROW_STRIDE) entries[n] = addresses[n] != NONE ? ARENA(addresses[n]) : 0.0f;
    FOR_OWNED(n, ROW_STRIDE) {
        if (addresses[n] != NONE) ARENA(addresses[n]) = entries[n] + sums[n];
    }
}

// Adds J' W J of the contacts that the lanes in `group` hold, whose rows all have the same dofs. Its lower triangle is
// cut into square tiles of ROW_STRIDE, and a lane takes a row of a tile.
FN void add_contact_group(uint group, int own_contact, bool is_whole) {
    int first = warp_read(own_contact, findLSB(group)), width = SOFT(first).width;
    int tiles = (width + ROW_STRIDE - 1) / ROW_STRIDE, items = ROW_STRIDE * (tiles * (tiles + 1) >> 1);
    NO_UNROLL FOR_ROUNDS(own_item, items) {
        int item = min(own_item, items - 1);
        int tile = int(uint(item) / uint(ROW_STRIDE)), tile_row = int(sqrt(2.0f * float(tile) + 1.25f) - 0.5f);
        int i = ROW_STRIDE * (tile_row - tile) + item, j = ROW_STRIDE * (tile - (tile_row * (tile_row + 1) >> 1));
        vec3 sums = vec3(0.0f);
        NO_UNROLL for (uint left = group; left != 0u; left &= left - 1u) sums =
            add_tile_row(sums, warp_read(own_contact, findLSB(left)), i, j);
        if (own_item < items && i < width) add_to_hessian(sums, first, i, j, is_whole);
    }
    end_phase();
}

// Each lane holds a contact, and those between the same bodies are added together.
FN void add_contacts_in_turn(Island island, bool is_whole) {
    int contacts = contact_count(island);
    FOR_ROUNDS(i, contacts) {
        int c = MEMBER(island.end_of_coordinates + min(i, contacts - 1));
        int a = CONTACT(c).last_dof_a, b = CONTACT(c).last_dof_b;
        NO_UNROLL for (uint waiting = warp_ballot(i < contacts && !is_zero(contact_hessian(c))); waiting != 0u;) {
            int first_a = warp_read(a, findLSB(waiting)), first_b = warp_read(b, findLSB(waiting));
            uint group = waiting & warp_ballot(a == first_a && b == first_b);
            add_contact_group(group, c, is_whole);
            waiting &= ~group;
        }
    }
}

// Sets the system H x = -GRADIENT.
FN void fill_hessian(Island island, HessianLayout hessian) {
    clear_system(hessian.envelope);
    end_phase();
    FOR_EACH(m, island.first, island.end_of_dofs) {
        int k = MEMBER(m);
        Dof dof = MODEL.dofs.at[k];
        HessianRow row = hessian_row(k, hessian.is_whole);
        copy_inertia_row(dof, row.index);
        ARENA(column_address(k) + QUAD * row.index) = INERTIA(dof.column) + COORDINATE_CURVATURE(k);
        add_derived_curvatures(row, dof);
        if (!ADDS_CONTACTS_IN_TURN) add_contacts_to_row(row);
        RHS_AT(row.index) = -GRADIENT(k);
    }
    end_phase();
    if (ADDS_CONTACTS_IN_TURN) add_contacts_in_turn(island, hessian.is_whole);
    FOR_EACH(m, island.first, island.end_of_dofs) {
        int k = MEMBER(m), index = index_of_dof(k), diagonal = column_address(k) + QUAD * index;
        float rounding = PIVOT_ROUNDING * ARENA(diagonal);
        ARENA(diagonal) += rounding;
        LEAST_PIVOT_AT(index) = max(rounding, SMALLEST_PIVOT);
    }
    end_phase();
}

#endif
