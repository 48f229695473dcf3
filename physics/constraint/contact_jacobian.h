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
FN void fill_coefficient(int in_column) {
    vec4 pending = COEFFICIENT(force_by_column, in_column);
    int k = int(pending.x), c = index_of(pending);
    ASSERT(k < MODEL.nv && ROWS(c).width <= args.workspace.max_width);
    Contact contact = CONTACT(c);
    Spatial motion = whitened_motion(contact, k);
    int depth = MODEL.dofs.at[k].ancestor_count - 1;
    bool on_b = on_chain(k, MODEL.dofs.at[k].end, contact.last_dof_b);

    mat3 frame = frame_around(contact.normal);
    int in_row = row_start(c) + (on_b ? depth : contact.ancestor_count_b + depth - contact.common_ancestors);
    ASSERT(in_row < row_start(c) + ROWS(c).width);
    Spatial column = spatial(torque_mask(contact.condim) * (motion.angular * frame),
                             force_mask(contact.condim) * (motion.linear * frame));
    store_coefficient(column, c, k, in_column, in_row);
}

FN void whiten_contact_jacobians(int contacts) {
    int coefficients = lay_out_columns(contacts);
    FOR_EACH(c, 0, contacts) pad_row(c, ROWS(c).width);
    FOR_EACH(in_column, 0, coefficients) fill_coefficient(in_column);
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

#endif
