// How the contacts' Jacobian is stored: J in the mode `mujoco`, and the whitened Y in the others (rows.h).
//
// A row is non-zero only on the dofs that move the contact's two bodies. The matrix is stored twice, by row and by
// column, so that products with it and with its transpose are both gathers, which sum in a fixed order and need no
// atomics.
#ifndef TRINE_PHYSICS_CONSTRAINT_CONTACT_SPARSITY_H
#define TRINE_PHYSICS_CONSTRAINT_CONTACT_SPARSITY_H

#include "physics/constraint/tree_contacts.h"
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

        int place = append(count, list);
        if (k > MODEL.nv || place > args.workspace.max_contacts * args.workspace.max_width) continue;
        ARENA(args.arena.column_starts + k) = float(place);
        for (int side = first, last = place + count; place < last; side = next_side(side, contacts)) {
            if (moves_contact(k, end, side >> 1))
                COEFFICIENT(force_by_column, place++) = coefficient(vec3(float(k)), side >> 1);
        }
    }
    return close_list(list);
}

#endif
