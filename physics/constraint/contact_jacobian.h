// The whitened Jacobian Y = J G^-T of the contacts' rows, and its products with vectors, for the modes of fixed cost.
// contact_sparsity.h says how it is stored.
#ifndef TRINE_PHYSICS_CONSTRAINT_CONTACT_JACOBIAN_H
#define TRINE_PHYSICS_CONSTRAINT_CONTACT_JACOBIAN_H

#include "physics/constraint/contact_rows.h"
#include "physics/constraint/contact_sparsity.h"
#include "physics/dynamics/inertia.h"
#include "physics/step/arena.h"

// Adds side * sum over m of G^-1[k][m] cdof[m], for the dofs m of MODEL.ancestors[from] up to [end]. `column` is k's.
FN Spatial add_chain_motion(Spatial motion, float side, int k, int column, int from, int end) {
    FOR_RANGE(i, from, end) {
        int m = MODEL.ancestors.at[i].dof;
        motion = add_scaled(motion, side * INVERSE_FACTOR(column + m - k), dof_motion(m));
    }
    return motion;
}

// The contact's column k of Y, in world axes. Dof k must move one of its bodies.
FN Spatial whitened_motion(Contact contact, int k) {
    Dof dof = MODEL.dofs.at[k];
    int depth = dof.ancestor_count - 1;

    // Dofs that move both bodies cause no relative motion. Leaving them out makes that exactly so.
    int from = max(depth, contact.common_ancestors);
    bool on_b = on_chain(k, dof.end, contact.last_dof_b);
    Spatial motion = zero_spatial();
    if (on_b) {
        motion = add_chain_motion(motion, 1.0f, k, dof.column, contact.first_ancestor_b + from,
                                  contact.first_ancestor_b + contact.ancestor_count_b);
    }
    if (!on_b || depth < contact.common_ancestors) {
        motion = add_chain_motion(motion, -1.0f, k, dof.column, contact.first_ancestor_a + from,
                                  contact.first_ancestor_a + contact.ancestor_count_a);
    }
    return shift_motion(motion, contact.position - tree_origin(dof.tree));
}

// Computes one coefficient, and stores it by column and by row. A row lists b's ancestors, and then the rest of a's.
FN void fill_coefficient(int place) {
    vec4 pending = COEFFICIENT(force_by_column, place);
    int k = int(pending.x), c = index_of(pending);
    ASSERT(k < MODEL.nv && ROWS(c).width <= args.workspace.max_width);
    Contact contact = CONTACT(c);
    Spatial motion = whitened_motion(contact, k);
    int depth = MODEL.dofs.at[k].ancestor_count - 1;
    bool on_b = on_chain(k, MODEL.dofs.at[k].end, contact.last_dof_b);

    mat3 frame = frame_around(contact.normal);
    int in_row = row_start(c) + (on_b ? depth : contact.ancestor_count_b + depth - contact.common_ancestors);
    ASSERT(in_row < row_start(c) + ROWS(c).width);
    vec3 force = force_mask(contact.condim) * (motion.linear * frame);
    COEFFICIENT(force_by_column, place) = coefficient(force, c);
    COEFFICIENT(force_by_row, in_row) = coefficient(force, k);
    if (MODEL.has_torques == 0) return;

    vec3 torque = torque_mask(contact.condim) * (motion.angular * frame);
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

FN void whiten_contact_jacobians(int contacts) {
    int coefficients = lay_out_columns(contacts);
    FOR_EACH(c, 0, contacts) pad_row(c);
    FOR_EACH(place, 0, coefficients) fill_coefficient(place);
    end_phase();
}

FN vec3 trial_force(int c) { return load3(args.arena.trial_forces + 3 * c); }
FN vec3 trial_torque(int c) { return load3(args.arena.trial_torques + 3 * c); }

FN void store_trial(int c, Spatial trial) {
    store3(args.arena.trial_forces + 3 * c, trial.linear);
    if (MODEL.has_torques != 0) store3(args.arena.trial_torques + 3 * c, trial.angular);
}

// AT_ONCE terms of a column's sum from `first` on, for the trial forces or torques at the arena's offset `trials`.
FN float column_part(PTR(vec4) all, int first, int end, int trials, bool absolute) {
    vec4 part[AT_ONCE];
    FOR_OWNED(i, AT_ONCE) part[i] = all.at[min(first + i, end - 1)];
    float sum = 0.0f;
    FOR_OWNED(i, AT_ONCE) {
        float term = dot(abs_if(vec3(part[i]), absolute), load3(trials + 3 * index_of(part[i])));
        sum += i == 0 || first + i < end ? term : 0.0f;
    }
    return sum;
}

// Element k of Y' f, or of |Y|' f if `absolute`, where f is the contacts' trial forces.
FN float column_product(int k, bool absolute) {
    float sum = 0.0f;
    int end = first_coefficient() + column_start(k + 1);
    FOR_STEPS(i, first_coefficient() + column_start(k), end, AT_ONCE) {
        sum += column_part(args.workspace.force_by_column, i, end, args.arena.trial_forces, absolute);
        if (MODEL.has_torques == 0) continue;
        sum += column_part(args.workspace.torque_by_column, i, end, args.arena.trial_torques, absolute);
    }
    return sum;
}

// One lane's part in the products of a contact's rows. With few contacts most of a warp would idle, so up to four
// neighbouring lanes split each contact's sum.
struct RowPart {
    int contact, part, parts;
    bool is_first;  // whether this lane goes on to use the sum
};

FN int lanes_per_contact_log2(int contacts) {
    return WARP == 1 ? 0 : int(2 * contacts <= WARP) + int(4 * contacts <= WARP);
}

// Rounded up to whole warps, since all lanes must take part in the shuffles.
FN int count_row_parts(int contacts) { return ((contacts << lanes_per_contact_log2(contacts)) + WARP - 1) & -WARP; }

FN RowPart row_part(int i, int contacts) {
    int bits = lanes_per_contact_log2(contacts), part = i & ((1 << bits) - 1);
    RowPart share = {min(i >> bits, contacts - 1), part, 1 << bits, part == 0 && i >> bits < contacts};
    return share;
}

// One step of the reduction across lanes. It has no branch, at which a Vulkan driver would have to find the active
// lanes.
FN Spatial add_part(Spatial sum, RowPart share, int distance) {
    Spatial part = spatial(warp_shuffle_xor(sum.angular, distance), warp_shuffle_xor(sum.linear, distance));
    return add_scaled(sum, float(distance < share.parts), part);
}

// One contact's elements of Y z, or of |Y| z if `absolute`, where z is whitened_qacc.
FN Spatial row_product(RowPart share, int width, bool absolute) {
    Spatial sum = zero_spatial();
    int start = first_coefficient() + row_start(share.contact);
    FOR_STEPS(first, start + ROW_STRIDE * share.part, start + width, ROW_STRIDE * share.parts) {
        float z[ROW_STRIDE];
        UNROLL for (int i = 0; i < ROW_STRIDE; ++i) {
            vec4 force = args.workspace.force_by_row.at[first + i];
            z[i] = ARENA(args.arena.whitened_qacc + index_of(force));
            sum.linear += z[i] * abs_if(vec3(force), absolute);
        }
        if (MODEL.has_torques == 0) continue;
        UNROLL for (int i = 0; i < ROW_STRIDE; ++i) sum.angular +=
            z[i] * abs_if(vec3(args.workspace.torque_by_row.at[first + i]), absolute);
    }
    return WARP == 1 ? sum : add_part(add_part(sum, share, 1), share, 2);
}

#endif
