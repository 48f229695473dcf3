// Factors the inertia, with or without implicit damping, and inverts the factor.
//
//     M = L' D L = G G',   G = L' sqrt(D)        (Featherstone 2005)
//
// L and its inverse are non-zero only where the column is an ancestor of the row. Both are stored by
// column, and a dof's descendants are consecutive, so a sum over descendants reads consecutive floats.
// With G^-1 in hand every later solve is a product, which all dofs do at once.

CONST float SMALLEST_PIVOT = 1e-15f;

#define FACTOR(entry) ARENA(args.arena.factor + (entry))
#define INVERSE_ROOT(k) ARENA(args.arena.inverse_roots + (k))
#define WHITENER(entry) ARENA(args.arena.whitener + (entry))
#define LOWER(entry) ARENA(args.arena.lower + (entry))  // for implicit.h

// The step times the damping that levers and the fluid put between two dofs. Entries that join
// two branches have no place in the factor, and stay explicit, as in MuJoCo.
FN float coupled_damping(InertiaEntry entry, Dof dof) {
    float sum = 0.0f;
    for (int i = 0; i < extra(dof.arm_count); ++i) {
        ArmOfDof own = MODEL.arms_by_dof.at[dof.first_arm + i];
        if (LEVER_DAMPING(own.lever) == 0.0f) continue;
        int other = own.arm;
        while (MODEL.arms.at[other].dof != entry.column) --other;
        sum += LEVER_DAMPING(own.lever) * ARM(own.arm) * ARM(other);
    }
    return extra(MODEL.has_fluid) != 0 ? sum + fluid_damping(dof, dof_motion(entry.row), dof_motion(entry.column))
                                       : sum;
}

// H = D L.   H[k][j] = M[k][j] - sum over descendants m of k of H[m][k] H[m][j] / D[m]
FN void eliminate(InertiaEntry entry, bool damped) {
    int k = entry.row;
    Dof dof = MODEL.dofs.at[k];
    float value = power_of(dof_motion(entry.column), load_spatial(args.arena.momenta, k));
    if (damped && MODEL.implicit_timestep > 0.0f && extra(MODEL.lever_count) + extra(MODEL.has_fluid) > 0)
        value += coupled_damping(entry, dof);
    float added = dof.armature + (damped ? ARENA(args.arena.dampings + k) : 0.0f);  // on the diagonal
    if (extra(MODEL.implicit_bias) != 0) LOWER(entry.address) = entry.column == k ? value + added : value;
    for (int i = 1; i < dof.end - k; ++i) {
        float inverse_root = INVERSE_ROOT(k + i);
        value -= (inverse_root * FACTOR(dof.column + i)) * (inverse_root * FACTOR(entry.address + i));
    }
    FACTOR(entry.address) = value;
    if (entry.column == k) INVERSE_ROOT(k) = inversesqrt(max(value + added, SMALLEST_PIVOT));
}

// Solves G x = e_m, from m up to the root.
FN void invert_factor(int m) {
    Dof dof = MODEL.dofs.at[m];
    int self = dof.first_link + dof.link_count - 1;
    WHITENER(dof.column) = INVERSE_ROOT(m);
    for (int above = self - 1; above >= dof.first_link; --above) {
        Link ancestor = MODEL.links.at[above];
        float sum = 0.0f;
        for (int between = above + 1; between <= self; ++between) {
            Link link = MODEL.links.at[between];
            sum += WHITENER(link.entry) * INVERSE_ROOT(link.dof) * FACTOR(ancestor.entry - m + link.dof);
        }
        WHITENER(ancestor.entry) = -sum * INVERSE_ROOT(ancestor.dof);
    }
}

FN void factor_inertia(bool damped) {
    for (int level = 0; level < MODEL.entry_level_count; ++level) {
        FOR_EACH(i, MODEL.entry_levels.at[level], MODEL.entry_levels.at[level + 1]) {
            eliminate(MODEL.entries.at[i], damped);
        }
        end_stage();
    }
    FOR_EACH(m, 0, MODEL.nv) invert_factor(m);
    end_stage();
}

FN float whitener(int entry, bool magnitudes_only) { return magnitudes_only ? abs(WHITENER(entry)) : WHITENER(entry); }

// Element k of G^-1 x, or of |G^-1| x, for the vector x at `array`.
FN float whiten(int k, int array, bool magnitudes_only) {
    Dof dof = MODEL.dofs.at[k];
    float sum = 0.0f;
    for (int i = 0; i < dof.end - k; ++i) sum += whitener(dof.column + i, magnitudes_only) * ARENA(array + k + i);
    return sum;
}

// Element m of G^-T x, or of |G^-T| x.
FN float unwhiten(int m, int array, bool magnitudes_only) {
    Dof dof = MODEL.dofs.at[m];
    float sum = 0.0f;
    for (int i = 0; i < dof.link_count; ++i) {
        Link link = MODEL.links.at[dof.first_link + i];
        sum += whitener(link.entry, magnitudes_only) * ARENA(array + link.dof);
    }
    return sum;
}
