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

#define WHITENED_LOAD(k) ARENA(args.arena.whitened_loads + (k))
#define WHITENED_TOTAL(k) ARENA(args.arena.whitened_total + (k))

// Sets up every row. Returns whether there are any joint rows.
FN bool split_mass(int contacts) {
    bool found = false;
    FOR_EACH(k, 0, MODEL.nv) found = weigh_joint_rows(k) || found;
    FOR_EACH(c, 0, contacts) weigh_contact_rows(c);
    bool joint_rows = team_any(found);
    team_sync();

    FOR_EACH(k, 0, MODEL.nv) {
        WHITENED_TOTAL(k) = column_product(k, true) + (joint_rows ? whiten(k, args.arena.joint_loads, true) : 0.0f);
    }
    team_sync();

    FOR_EACH(k, 0, MODEL.nv) set_up_joint_rows(k);
    FOR_EACH(c, 0, contacts) set_up_contact_rows(c);
    team_sync();
    return joint_rows;
}

FN void sum_trial_forces(bool joint_loads_changed) {
    FOR_EACH(k, 0, MODEL.nv) {
        if (joint_loads_changed) WHITENED_LOAD(k) = whiten(k, args.arena.joint_loads, false);
        WHITENED_TOTAL(k) = WHITENED_LOAD(k) + column_product(k, false);
    }
    team_sync();
}

// Leaves the joint accelerations in ACCELERATION.
FN void solve_constraints(int contacts, int cached) {
    FOR_EACH(c, 0, contacts) describe_contact(c, contacts, cached);
    team_sync();
    whiten_contacts(contacts);
    bool joint_rows = split_mass(contacts);

    int sweeps = joint_rows || contacts > 0 ? MODEL.sweeps : 0;
    for (int n = 0;; ++n) {
        sum_trial_forces(joint_rows || n == 0);
        if (n == sweeps) break;

        // After the last sweep, the trial forces are the forces themselves.
        float momentum = n + 1 < sweeps ? float(n + 1) / float(n + 4) : 0.0f;
        if (joint_rows) {
            FOR_EACH(k, 0, MODEL.nv) sweep_joint_rows(k, momentum);
        }
        FOR_EACH(c, 0, contacts) sweep_contact_rows(c, momentum);
        team_sync();
    }

    FOR_EACH(k, 0, MODEL.nv) ACCELERATION(k) = unwhiten(k, args.arena.whitened_total, false);
    team_sync();
}
