// The contacts' whitened Jacobian, Y = J G^-T, for which J M^-1 J' = Y Y'.
//
// A row is non-zero only on the dofs that move its two bodies. Y is stored twice, by row and by
// column, so that both Y z and Y' y are sums that gather in a fixed order.
#ifndef TRINE_PHYSICS_CONTACT_WHITEN_H
#define TRINE_PHYSICS_CONTACT_WHITEN_H

// What three rows of one contact hold for one dof. Stored by row, the index is the dof; by column, the contact.
FN vec4 coefficient(vec3 value, int index) { return vec4(value, intBitsToFloat(index)); }
FN int index_of(vec4 coefficient) { return floatBitsToInt(coefficient.w); }

FN int first_coefficient() { return world() * args.workspace.max_contacts * args.workspace.max_width; }
#define COEFFICIENT(array, i) args.workspace.array.at[first_coefficient() + (i)]

FN int row_start(int c) { return c * args.workspace.max_width; }
FN int column_start(int k) { return int(ARENA(args.arena.columns + k)); }

// Whether dof k, whose descendants stop at `end`, is on the chain that has this last dof.
FN bool on_chain(int k, int end, int last_dof) { return uint(last_dof - k) < uint(end - k); }

FN bool moves_contact(int k, int end, int c) {
    int a = CONTACT(c).last_dof_a, b = CONTACT(c).last_dof_b;
    return on_chain(k, end, a) || on_chain(k, end, b);
}

// Lists each dof's contacts, noting the dof in place of the value. Returns the number of coefficients.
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
        ARENA(args.arena.columns + k) = float(place);
        for (int side = first, last = place + count; place < last; side = next_side(side, contacts)) {
            if (moves_contact(k, end, side >> 1))
                COEFFICIENT(force_by_column, place++) = coefficient(vec3(float(k)), side >> 1);
        }
    }
    return close_list(list);
}

// Adds the motion that the whitened coordinate k gives the end of a chain, through the links from `from` on.
FN Spatial add_chain_motion(Spatial motion, float side, int k, int column, int from, int end) {
    FOR_RANGE(i, from, end) {
        int m = MODEL.links.at[i].dof;
        motion = add_scaled(motion, side * WHITENER(column + m - k), dof_motion(m));
    }
    return motion;
}

// A row holds b's chain, then what is left of a's.
FN void whiten_coefficient(int place) {
    vec4 pending = COEFFICIENT(force_by_column, place);
    int k = int(pending.x), c = index_of(pending);
    Contact contact = CONTACT(c);
    Dof dof = MODEL.dofs.at[k];
    int depth = dof.link_count - 1;

    // Links that the two sides share move them together, and are left out so that they cancel exactly.
    int from = max(depth, contact.common_links);
    bool on_b = on_chain(k, dof.end, contact.last_dof_b);
    Spatial motion = no_motion();
    if (on_b) {
        motion = add_chain_motion(motion, 1.0f, k, dof.column, contact.first_link_b + from,
                                  contact.first_link_b + contact.link_count_b);
    }
    if (!on_b || depth < contact.common_links) {
        motion = add_chain_motion(motion, -1.0f, k, dof.column, contact.first_link_a + from,
                                  contact.first_link_a + contact.link_count_a);
    }
    motion = shifted(motion, contact.position - tree_origin(dof.tree));

    mat3 frame = frame_around(contact.normal);
    int in_row = row_start(c) + (on_b ? depth : contact.link_count_b + depth - contact.common_links);
    vec3 force = force_rows(contact.rows) * (motion.linear * frame);
    COEFFICIENT(force_by_column, place) = coefficient(force, c);
    COEFFICIENT(force_by_row, in_row) = coefficient(force, k);
    if (MODEL.has_torques == 0) return;

    vec3 torque = torque_rows(contact.rows) * (motion.angular * frame);
    COEFFICIENT(torque_by_column, place) = coefficient(torque, c);
    COEFFICIENT(torque_by_row, in_row) = coefficient(torque, k);
}

FN void pad_row(int c) {
    vec4 zero = coefficient(vec3(0.0f), 0);
    NO_UNROLL for (int i = ROWS(c).width; i % ROW_STRIDE != 0; ++i) {
        COEFFICIENT(force_by_row, row_start(c) + i) = zero;
        if (MODEL.has_torques != 0) COEFFICIENT(torque_by_row, row_start(c) + i) = zero;
    }
}

FN void whiten_contacts(int contacts) {
    int coefficients = lay_out_columns(contacts);
    FOR_EACH(c, 0, contacts) pad_row(c);
    FOR_EACH(place, 0, coefficients) whiten_coefficient(place);
    end_stage();
}

FN vec3 trial_force(int c) { return load3(args.arena.trial_forces + 3 * c); }
FN vec3 trial_torque(int c) { return load3(args.arena.trial_torques + 3 * c); }

FN void store_trial(int c, Spatial trial) {
    store3(args.arena.trial_forces + 3 * c, trial.linear);
    if (MODEL.has_torques != 0) store3(args.arena.trial_torques + 3 * c, trial.angular);
}

// Of the column's coefficients from `first` on, for the trial forces or torques at `trials`.
FN float column_part(PTR(vec4) all, int first, int end, int trials, bool magnitudes_only) {
    vec4 part[AT_ONCE];
    FOR_OWNED(i, AT_ONCE) part[i] = all.at[min(first + i, end - 1)];
    float sum = 0.0f;
    FOR_OWNED(i, AT_ONCE) {
        float term = dot(signed_or_not(vec3(part[i]), magnitudes_only), load3(trials + 3 * index_of(part[i])));
        sum += i == 0 || first + i < end ? term : 0.0f;
    }
    return sum;
}

// Element k of Y' y, or of |Y|' y, for the trial forces y.
FN float column_product(int k, bool magnitudes_only) {
    float sum = 0.0f;
    int end = first_coefficient() + column_start(k + 1);
    FOR_STEPS(i, first_coefficient() + column_start(k), end, AT_ONCE) {
        sum += column_part(args.workspace.force_by_column, i, end, args.arena.trial_forces, magnitudes_only);
        if (MODEL.has_torques == 0) continue;
        sum += column_part(args.workspace.torque_by_column, i, end, args.arena.trial_torques, magnitudes_only);
    }
    return sum;
}

// Few contacts would leave most of a warp idle, so up to four neighbouring lanes share each one's rows.
struct RowShare {
    int contact, part, parts;
    bool leads;  // it keeps the result
};

FN int sharing_bits(int contacts) { return WARP == 1 ? 0 : int(2 * contacts <= WARP) + int(4 * contacts <= WARP); }

// In whole warps, since all lanes must meet to add their parts.
FN int count_shares(int contacts) { return ((contacts << sharing_bits(contacts)) + WARP - 1) & -WARP; }

FN RowShare row_share(int i, int contacts) {
    int bits = sharing_bits(contacts), part = i & ((1 << bits) - 1);
    RowShare share = {min(i >> bits, contacts - 1), part, 1 << bits, part == 0 && i >> bits < contacts};
    return share;
}

// With no branch or loop: at each, a Vulkan driver would have to find out which lanes take it.
FN Spatial add_part(Spatial sum, RowShare share, int distance) {
    Spatial part = spatial(warp_shuffle_xor(sum.angular, distance), warp_shuffle_xor(sum.linear, distance));
    return add_scaled(sum, float(distance < share.parts), part);
}

// One contact's elements of Y z, or of |Y| z, for z = whitened_total.
FN Spatial row_product(RowShare share, int width, bool magnitudes_only) {
    Spatial sum = no_motion();
    int start = first_coefficient() + row_start(share.contact);
    FOR_STEPS(first, start + ROW_STRIDE * share.part, start + width, ROW_STRIDE * share.parts) {
        float z[ROW_STRIDE];
        UNROLL for (int i = 0; i < ROW_STRIDE; ++i) {
            vec4 force = args.workspace.force_by_row.at[first + i];
            z[i] = ARENA(args.arena.whitened_total + index_of(force));
            sum.linear += z[i] * signed_or_not(vec3(force), magnitudes_only);
        }
        if (MODEL.has_torques == 0) continue;
        UNROLL for (int i = 0; i < ROW_STRIDE; ++i) sum.angular +=
            z[i] * signed_or_not(vec3(args.workspace.torque_by_row.at[first + i]), magnitudes_only);
    }
    return WARP == 1 ? sum : add_part(add_part(sum, share, 1), share, 2);
}

#endif
