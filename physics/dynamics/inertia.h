// Factors the inertia, with or without implicit damping, and inverts the factor.
//
//     M = G G',   G = L' sqrt(D)        (Featherstone 2005)
//
// G[j][k] and G^-1[j][k] are non-zero only where j is k or one of its ancestors. Both are stored as entry (k, j), and
// a dof's descendants are consecutive, so a sum over descendants reads consecutive floats.
// With G^-1 in hand every later solve is a product, which all dofs do at once.
#ifndef TRINE_PHYSICS_DYNAMICS_INERTIA_H
#define TRINE_PHYSICS_DYNAMICS_INERTIA_H

CONST float SMALLEST_PIVOT = 1e-15f;

#define FACTOR(entry) ARENA(args.arena.factor + (entry))
#define INVERSE_ROOT(k) ARENA(args.arena.inverse_roots + (k))
#define WHITENER(entry) ARENA(args.arena.whitener + (entry))
#define LOWER(entry) ARENA(args.arena.lower + (entry))  // for implicit.h

// The step times the damping that levers and the fluid put between two dofs. Entries that join
// two branches have no place in the factor, and stay explicit, as in MuJoCo.
FN float coupled_damping(InertiaEntry entry, Dof dof) {
    float sum = 0.0f;
    FOR_RANGE(i, 0, extra(dof.arm_count)) {
        ArmOfDof own = MODEL.arms_by_dof.at[dof.first_arm + i];
        if (LEVER_DAMPING(own.lever) == 0.0f) continue;
        int other = own.arm;
        while (MODEL.arms.at[other].dof != entry.column) --other;
        sum += LEVER_DAMPING(own.lever) * ARM(own.arm) * ARM(other);
    }
    return extra(MODEL.has_fluid) != 0 ? sum + fluid_damping(dof, dof_motion(entry.row), dof_motion(entry.column))
                                       : sum;
}

FN void fill_entry(InertiaEntry entry, bool damped) {
    int k = entry.row;
    float value = power_of(dof_motion(entry.column), load_spatial(args.arena.momenta, k));
    if (damped && MODEL.implicit_timestep > 0.0f && extra(MODEL.lever_count) + extra(MODEL.has_fluid) > 0)
        value += coupled_damping(entry, MODEL.dofs.at[k]);
    if (entry.column == k) value += MODEL.dofs.at[k].armature + (damped ? ARENA(args.arena.dampings + k) : 0.0f);
    FACTOR(entry.address) = value;
    if (extra(MODEL.implicit_bias) != 0) LOWER(entry.address) = value;
}

// G[j][k] = (M[j][k] - sum over descendants m of k of G[j][m] G[k][m]) / G[k][k]
// Every entry of a row works out G[k][k] for itself, so the diagonal keeps M's.
FN void eliminate(InertiaEntry entry) {
    float value = FACTOR(entry.address), pivot = FACTOR(entry.diagonal);
    int count = MODEL.dofs.at[entry.row].end - entry.row;
    FOR_RANGE(i, 1, count) {
        float below = FACTOR(entry.diagonal + i);
        value -= below * FACTOR(entry.address + i);
        pivot -= below * below;
    }
    float inverse_root = inversesqrt(max(pivot, SMALLEST_PIVOT));
    if (entry.column == entry.row) {
        INVERSE_ROOT(entry.row) = inverse_root;
    } else {
        FACTOR(entry.address) = inverse_root * value;
    }
}

// Solves G x = e_m, from m up to the root.
FN void invert_factor(int m) {
    Dof dof = MODEL.dofs.at[m];
    int end = dof.first_link + dof.link_count;
    WHITENER(dof.column) = INVERSE_ROOT(m);
    NO_UNROLL for (int above = end - 2; above >= dof.first_link; --above) {
        Link ancestor = MODEL.links.at[above];
        float sum = 0.0f;
        FOR_RANGE(between, above + 1, end) {
            Link link = MODEL.links.at[between];
            sum += WHITENER(link.entry) * FACTOR(ancestor.entry - m + link.dof);
        }
        WHITENER(ancestor.entry) = -sum * INVERSE_ROOT(ancestor.dof);
    }
}

// For the sake of its padding, which nothing else writes.
FN void clear_whitener() {
    FOR_EACH(quad, 0, MODEL.entry_room / QUAD) store4(args.arena.whitener + QUAD * quad, vec4(vec3(0.0f), 0.0f));
}

FN void factor_inertia(bool damped) {
    FOR_EACH(i, 0, MODEL.entry_count) fill_entry(MODEL.entries.at[i], damped);
    end_stage();
    FOR_RANGE(level, 0, MODEL.entry_level_count) {
        FOR_EACH(i, MODEL.entry_levels.at[level], MODEL.entry_levels.at[level + 1]) eliminate(MODEL.entries.at[i]);
        end_stage();
    }
    FOR_EACH(m, 0, MODEL.nv) invert_factor(m);
    end_stage();
}

FN float signed_or_not(float x, bool magnitude) { return magnitude ? abs(x) : x; }
FN vec3 signed_or_not(vec3 v, bool magnitude) { return magnitude ? abs(v) : v; }
FN vec4 signed_or_not(vec4 v, bool magnitude) { return magnitude ? vec4(abs(vec3(v)), abs(v.w)) : v; }

// `whiten` reads whole quads, so the array's last one must not hold anything that a zero cannot cancel.
FN void pad_for_whitening(int array, int count) {
    FOR_EACH(i, count, (count + QUAD - 1) / QUAD * QUAD) ARENA(array + i) = 0.0f;
}

// Element k of G^-1 x, or of |G^-1| x, for the vector x at `array`.
FN float whiten(int k, int array, bool magnitudes_only) {
    Dof dof = MODEL.dofs.at[k];
    float sum = 0.0f;
    int column = (args.arena.whitener + dof.column - k) & -QUAD, x = array & -QUAD;  // the masks only tell the compiler
    FOR_STEPS(m, k & -QUAD, dof.end, QUAD) {
        sum += dot(signed_or_not(load4(column + m), magnitudes_only), load4(x + m));
    }
    return sum;
}

// Of four links from `first` on: their entries of G^-1, and their dofs' elements of the vector at `array`.
FN vec4 link_weights(int first) {
    uvec4 a = MODEL.link_pairs.at[first >> 1], b = MODEL.link_pairs.at[(first >> 1) + 1];
    return vec4(WHITENER(int(a.y)), WHITENER(int(a.w)), WHITENER(int(b.y)), WHITENER(int(b.w)));
}

FN vec4 link_values(int first, int array) {
    uvec4 a = MODEL.link_pairs.at[first >> 1], b = MODEL.link_pairs.at[(first >> 1) + 1];
    return vec4(ARENA(array + int(a.x)), ARENA(array + int(a.z)), ARENA(array + int(b.x)), ARENA(array + int(b.z)));
}

// Element m of G^-T x, or of |G^-T| x.
FN float unwhiten(int m, int array, bool magnitudes_only) {
    Dof dof = MODEL.dofs.at[m];
    float sum = 0.0f;
    FOR_STEPS(first, dof.first_link, dof.first_link + dof.link_count, QUAD) {
        sum += dot(signed_or_not(link_weights(first), magnitudes_only), link_values(first, array));
    }
    return sum;
}

// The squared length of row m of G^-T.
FN float inverse_inertia(int m) {
    Dof dof = MODEL.dofs.at[m];
    float sum = 0.0f;
    FOR_STEPS(first, dof.first_link, dof.first_link + dof.link_count, QUAD) {
        vec4 weights = link_weights(first);
        sum += dot(weights, weights);
    }
    return sum;
}

#endif
