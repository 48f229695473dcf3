// The contacts' whitened Jacobian, Y = J G^-T, for which J M^-1 J' = Y Y'.
//
// A row is non-zero only on the dofs that move its two bodies. Y is stored twice, by row and by
// column, so that both Y z and Y' y are sums that gather in a fixed order.

#define COEFFICIENT(array, i) STORED(array, args.worlds.max_contacts* args.worlds.max_width, i)

FN int row_start(int c) { return c * args.worlds.max_width; }
FN int column_start(int k) { return int(ARENA(args.arena.columns + k)); }

// Whether dof k is on a chain, where it could only be at its own depth.
FN bool on_chain(int k, int depth, int first_link, int link_count) {
    return depth < link_count && MODEL.links.at[first_link + depth].dof == k;
}

FN bool moves_contact(int k, int depth, int c) {
    return on_chain(k, depth, CONTACT(c).first_link_b, CONTACT(c).link_count_b) ||
           on_chain(k, depth, CONTACT(c).first_link_a, CONTACT(c).link_count_a);
}

// Lists each dof's contacts, noting the dof in place of the value. Returns the number of coefficients.
FN int lay_out_columns(int contacts) {
    int list = open_list();
    FOR_EACH_IN_ORDER(k, MODEL.nv + 1) {
        int depth = k < MODEL.nv ? MODEL.dofs.at[k].link_count - 1 : 0;
        int first = k < MODEL.nv ? first_side(MODEL.dofs.at[k].tree, contacts) : NONE;
        int count = 0;
        for (int side = first; side != NONE; side = next_side(side, contacts))
            count += int(moves_contact(k, depth, side / 2));

        int place = append(count, list);
        if (k > MODEL.nv || place > args.worlds.max_contacts * args.worlds.max_width) continue;
        ARENA(args.arena.columns + k) = float(place);
        for (int side = first, end = place + count; place < end; side = next_side(side, contacts)) {
            Coefficient pending = {vec3(float(k)), side / 2};
            if (moves_contact(k, depth, side / 2)) COEFFICIENT(force_by_column, place++) = pending;
        }
    }
    return close_list(list);
}

// Adds the motion that the whitened coordinate k gives the end of a chain, through the links from `from` on.
FN Spatial add_chain_motion(Spatial motion, float side, int k, int column, int from, int end) {
    for (int i = from; i < end; ++i) {
        int m = MODEL.links.at[i].dof;
        motion = add_scaled(motion, side * WHITENER(column + m - k), dof_motion(m));
    }
    return motion;
}

// A row holds b's chain, then what is left of a's.
FN void whiten_coefficient(int place) {
    int k = int(COEFFICIENT(force_by_column, place).value.x);
    int c = COEFFICIENT(force_by_column, place).index;
    Contact contact = CONTACT(c);
    Dof dof = MODEL.dofs.at[k];
    int depth = dof.link_count - 1;

    // Links that the two sides share move them together, and are left out so that they cancel exactly.
    int from = max(depth, contact.common_links);
    bool on_b = on_chain(k, depth, contact.first_link_b, contact.link_count_b);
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
    Coefficient by_column = {force, c}, by_row = {force, k};
    COEFFICIENT(force_by_column, place) = by_column;
    COEFFICIENT(force_by_row, in_row) = by_row;
    if (MODEL.has_torques == 0) return;

    by_column.value = torque_rows(contact.rows) * (motion.angular * frame);
    by_row.value = by_column.value;
    COEFFICIENT(torque_by_column, place) = by_column;
    COEFFICIENT(torque_by_row, in_row) = by_row;
}

FN void whiten_contacts(int contacts) {
    int coefficients = lay_out_columns(contacts);
    FOR_EACH(place, 0, coefficients) whiten_coefficient(place);
    end_stage();
}

FN vec3 trial_force(int c) { return load3(args.arena.trial_forces + 3 * c); }
FN vec3 trial_torque(int c) { return load3(args.arena.trial_torques + 3 * c); }

FN void store_trial(int c, Spatial trial) {
    store3(args.arena.trial_forces + 3 * c, trial.linear);
    if (MODEL.has_torques != 0) store3(args.arena.trial_torques + 3 * c, trial.angular);
}

FN vec3 signed_or_not(vec3 v, bool magnitude) { return magnitude ? abs(v) : v; }

// Element k of Y' y, or of |Y|' y, for the trial forces y.
FN float column_product(int k, bool magnitudes_only) {
    float sum = 0.0f;
    for (int i = column_start(k), end = column_start(k + 1); i < end; ++i) {
        Coefficient force = COEFFICIENT(force_by_column, i);
        sum += dot(signed_or_not(force.value, magnitudes_only), trial_force(force.index));
        if (MODEL.has_torques == 0) continue;
        sum += dot(signed_or_not(COEFFICIENT(torque_by_column, i).value, magnitudes_only), trial_torque(force.index));
    }
    return sum;
}

// One contact's elements of Y z, or of |Y| z, for z = whitened_total.
FN Spatial row_product(int c, int width, bool magnitudes_only) {
    Spatial sum = no_motion();
    for (int i = row_start(c); i < row_start(c) + width; ++i) {
        Coefficient force = COEFFICIENT(force_by_row, i);
        float z = ARENA(args.arena.whitened_total + force.index);
        sum.linear += z * signed_or_not(force.value, magnitudes_only);
        if (MODEL.has_torques == 0) continue;
        sum.angular += z * signed_or_not(COEFFICIENT(torque_by_row, i).value, magnitudes_only);
    }
    return sum;
}
