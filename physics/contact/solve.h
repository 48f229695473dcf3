// The anchored contact model: a fixed number of projected sweeps, from the last step's forces.
// docs/contact.md derives it. With the smooth force tau, and rows whitened to Y = J G^-T:
//
//     c[k] = sum over rows j of |Y[j][k]| / |Y[j]|       how crowded dof k is
//     A[i] = |Y[i]| sum over k of |Y[i][k]| c[k]         the mass split: diag(A) >= Y Y'
//
//     y = f + n / (n + 3) (f - f_before)                 the trial forces of sweep n
//     z = G^-1 tau + Y' y
//     f = project(y - (Y z + R y + bias) / (A + R))
//
// Every row reads the same z, so a sweep is two parallel passes. At the end, qacc = G^-T z.
#ifndef TRINE_PHYSICS_CONTACT_SOLVE_H
#define TRINE_PHYSICS_CONTACT_SOLVE_H

#define WHITENED_LOAD(k) ARENA(args.arena.whitened_loads + (k))
#define WHITENED_TOTAL(k) ARENA(args.arena.whitened_total + (k))

// Sets up every row. Returns whether there may be any rows of coordinates.
FN bool split_mass(int contacts, bool constrained) {
    bool found = false;
    FOR_EACH(i, 0, coordinate_count()) found = weigh_coordinate_rows(i, constrained) || found;
    FOR_EACH(c, 0, contacts) weigh_contact_rows(c);
    bool coordinate_rows = end_with_hint(found);

    FOR_EACH(k, 0, MODEL.nv)
        WHITENED_TOTAL(k) = column_product(k, true) + (coordinate_rows ? whiten_loads(k, true) : 0.0f);
    end_stage();

    FOR_EACH(i, 0, coordinate_count()) set_up_coordinate_rows(i);
    FOR_EACH(i, 0, count_shares(contacts)) set_up_contact_rows(row_share(i, contacts));
    end_stage();
    return coordinate_rows;
}

FN void sum_trial_forces(bool loads_changed) {
    FOR_EACH(k, 0, MODEL.nv) {
        if (loads_changed) WHITENED_LOAD(k) = whiten_loads(k, false);
        WHITENED_TOTAL(k) = WHITENED_LOAD(k) + column_product(k, false);
    }
    end_stage();
}

// Leaves the joint accelerations in ACCELERATION. Unless `constrained`, there are no rows.
FN void solve_constraints(int contacts, int cached, bool constrained) {
    pad_for_whitening(args.arena.loads, coordinate_count());
    describe_contacts(contacts, cached);
    if (extra(MODEL.lever_count) > 0) whiten_levers();
    whiten_contacts(contacts);

    bool coordinate_rows = false;
    int sweeps = 0;
    if (extra(args.solver.comfree) != 0) {
        apply_comfree_forces(contacts, constrained);
    } else {
        coordinate_rows = split_mass(contacts, constrained);
        if (coordinate_rows || contacts > 0) sweeps = args.solver.sweeps;
    }

    NO_UNROLL for (int n = 0;; ++n) {
        sum_trial_forces(coordinate_rows || n == 0);
        if (n == sweeps) break;

        // After the last sweep, the trial forces are the forces themselves.
        float momentum = n + 1 < sweeps ? float(n + 1) / float(n + 4) : 0.0f;
        FOR_EACH(i, 0, coordinate_rows ? coordinate_count() : 0) sweep_coordinate_rows(i, momentum);
        FOR_EACH(i, 0, count_shares(contacts)) sweep_contact_rows(row_share(i, contacts), momentum);
        end_stage();
    }

    FOR_EACH(k, 0, MODEL.nv) ACCELERATION(k) = unwhiten(k, args.arena.whitened_total, false);
    end_stage();
}

#endif
