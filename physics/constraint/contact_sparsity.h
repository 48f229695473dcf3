// How the contacts' Jacobian is stored: J in the mode `mujoco`, and the whitened Y in the others (rows.h).
//
// A row is non-zero only on the dofs that move the contact's two bodies. The matrix is stored twice, by row and by
// column, so that products with it and with its transpose are both gathers, which sum in a fixed order and need no
// atomics.
#ifndef TRINE_PHYSICS_CONSTRAINT_CONTACT_SPARSITY_H
#define TRINE_PHYSICS_CONSTRAINT_CONTACT_SPARSITY_H

#include "physics/constraint/tree_contacts.h"
#include "physics/dynamics/inertia.h"
#include "physics/step/arena.h"

// A coefficient holds the entries for three rows of one contact and one dof. Its w holds the bits of an index: the dof
// where it is stored by row, and the contact where it is stored by column.
FN vec4 coefficient(vec3 value, int index) { return vec4(value, intBitsToFloat(index)); }
FN int index_of(vec4 coefficient) { return floatBitsToInt(coefficient.w); }

FN int first_coefficient() { return world() * args.workspace.max_contacts * args.workspace.max_width; }
#define COEFFICIENT(array, i) args.workspace.array.at[first_coefficient() + (i)]

FN int row_start(int c) { return c * args.workspace.max_width; }
FN int column_start(int k) { return int(ARENA(args.arena.column_starts + k)); }

// A dof that moves both bodies has a column of zeros in J, but not in Y.
FN bool moves_contact(int k, int end, int c) {
    int a = CONTACT(c).last_dof_a, b = CONTACT(c).last_dof_b;
    return MUJOCO_MODE ? on_chain(k, end, a) != on_chain(k, end, b) : on_chain(k, end, a) || on_chain(k, end, b);
}

// Builds the sparsity of the columns, and returns the number of coefficients. Until it is filled in, each coefficient
// holds its dof in place of its value.
FN int lay_out_columns(int contacts) {
    int list = open_list();
    FOR_EACH_IN_ORDER(k, MODEL.nv + 1) {
        int end = k < MODEL.nv ? MODEL.dofs.at[k].end : 0;
        int first = k < MODEL.nv ? first_side(MODEL.dofs.at[k].tree, contacts) : NONE;
        int count = 0;
        for (int side = first; side != NONE; side = next_side(side, contacts))
            count += int(moves_contact(k, end, side >> 1));

        int start = append(count, list);
        if (k > MODEL.nv || start > args.workspace.max_contacts * args.workspace.max_width) continue;
        ARENA(args.arena.column_starts + k) = float(start);
        for (int side = first, next = start; next < start + count; side = next_side(side, contacts)) {
            if (moves_contact(k, end, side >> 1))
                COEFFICIENT(force_by_column, next++) = coefficient(vec3(float(k)), side >> 1);
        }
    }
    return close_list(list);
}

// Stores the entries of contact c and dof k, by column and by row.
FN void store_coefficient(Spatial entries, int c, int k, int in_column, int in_row) {
    COEFFICIENT(force_by_column, in_column) = coefficient(entries.linear, c);
    COEFFICIENT(force_by_row, in_row) = coefficient(entries.linear, k);
    if (MODEL.has_torques == 0) return;
    COEFFICIENT(torque_by_column, in_column) = coefficient(entries.angular, c);
    COEFFICIENT(torque_by_row, in_row) = coefficient(entries.angular, k);
}

FN void pad_row(int c, int width) {
    vec4 zero = coefficient(vec3(0.0f), 0);
    NO_UNROLL for (int i = width; i % ROW_STRIDE != 0; ++i) {
        COEFFICIENT(force_by_row, row_start(c) + i) = zero;
        if (MODEL.has_torques != 0) COEFFICIENT(torque_by_row, row_start(c) + i) = zero;
    }
}

// One lane's part in the products of a contact's rows. With few contacts most of a warp would idle, so up to four
// neighbouring lanes split each contact's sum.
struct RowPart {
    int contact, part, parts;
    bool is_first;  // whether this lane goes on to use the sum
};

FN int count_row_parts(int contacts) { return whole_warps(contacts << lanes_per_item_log2(contacts, WARP)); }

FN RowPart row_part(int i, int contacts) {
    int bits = lanes_per_item_log2(contacts, WARP), part = i & ((1 << bits) - 1);
    RowPart share = {min(i >> bits, contacts - 1), part, 1 << bits, part == 0 && i >> bits < contacts};
    return share;
}

// One step of the reduction across lanes. It has no branch, at which a Vulkan driver would have to find the active
// lanes.
FN Spatial add_part(Spatial sum, RowPart share, int distance) {
    Spatial part = spatial(warp_shuffle_xor(sum.angular, distance), warp_shuffle_xor(sum.linear, distance));
    return add_scaled(sum, float(distance < share.parts), part);
}

// One contact's rows of the matrix, or of its magnitudes if `absolute`, times the vector z at `array`.
FN Spatial row_product(RowPart share, int width, int array, bool absolute) {
    Spatial sum = zero_spatial();
    int start = first_coefficient() + row_start(share.contact);
    FOR_STEPS(first, start + ROW_STRIDE * share.part, start + width, ROW_STRIDE * share.parts) {
        float z[ROW_STRIDE];
        UNROLL for (int i = 0; i < ROW_STRIDE; ++i) {
            vec4 force = args.workspace.force_by_row.at[first + i];
            z[i] = ARENA(array + index_of(force));
            sum.linear += z[i] * abs_if(vec3(force), absolute);
        }
        if (MODEL.has_torques == 0) continue;
        UNROLL for (int i = 0; i < ROW_STRIDE; ++i) sum.angular +=
            z[i] * abs_if(vec3(args.workspace.torque_by_row.at[first + i]), absolute);
    }
    return WARP == 1 ? sum : add_part(add_part(sum, share, 1), share, 2);
}

#endif
