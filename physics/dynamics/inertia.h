// The sparse Cholesky factor G of the joint-space inertia M, with or without implicit damping, and its inverse.
//
//     M = G G',   G = L' sqrt(D)        from the L' D L of Featherstone (2005), which has no fill-in
//
// G[j][k] and G^-1[j][k] are non-zero only where j is k or one of its ancestors. Both are stored as entry (k, j). A
// dof's descendants are consecutive, so a sum over descendants reads consecutive floats. With G^-1, every later solve
// is a product, which all dofs do in parallel.
#ifndef TRINE_PHYSICS_DYNAMICS_INERTIA_H
#define TRINE_PHYSICS_DYNAMICS_INERTIA_H

#include "physics/coordinates/jacobian.h"
#include "physics/dynamics/fluid.h"
#include "physics/step/arena.h"

CONST float SMALLEST_PIVOT = 1e-15f;

#define FACTOR(entry) ARENA(args.arena.factor + (entry))
#define INVERSE_DIAGONAL(k) ARENA(args.arena.inverse_diagonal + (k))
#define INVERSE_FACTOR(entry) ARENA(args.arena.inverse_factor + (entry))
#define LOWER(entry) ARENA(args.arena.lower + (entry))  // for implicit.h

// The timestep times the damping that derived coordinates and the fluid put between two dofs. Entries that join two
// branches have no place in the factor, and stay explicit, as in MuJoCo.
FN float coupled_damping(InertiaEntry entry, Dof dof) {
    float sum = 0.0f;
    FOR_RANGE(i, 0, unless_basic(dof.nonzero_count)) {
        JacobianColumnEntry own = MODEL.jacobian_by_dof.at[dof.first_nonzero + i];
        if (DERIVED_DAMPING(own.derived) == 0.0f) continue;
        int other = own.nonzero;
        while (MODEL.jacobian_entries.at[other].dof != entry.column) --other;
        sum += DERIVED_DAMPING(own.derived) * JACOBIAN(own.nonzero) * JACOBIAN(other);
    }
    return unless_basic(MODEL.has_fluid) != 0
               ? sum + fluid_damping(dof, dof_motion(entry.row), dof_motion(entry.column))
               : sum;
}

// One entry of M, by the composite rigid body algorithm.
FN void fill_entry(InertiaEntry entry, bool damped) {
    int k = entry.row;
    float value = spatial_dot(dof_motion(entry.column), load_spatial(args.arena.dof_momenta, k));
    if (damped && MODEL.implicit_timestep > 0.0f &&
        unless_basic(MODEL.derived_count) + unless_basic(MODEL.has_fluid) > 0)
        value += coupled_damping(entry, MODEL.dofs.at[k]);
    if (entry.column == k)
        value += MODEL.dofs.at[k].armature + (damped ? ARENA(args.arena.implicit_dampings + k) : 0.0f);
    FACTOR(entry.address) = value;
    if (MUJOCO_MODE && !damped) ARENA(args.arena.inertia + entry.address) = value;
    if (unless_basic(MODEL.implicit_bias) != 0) LOWER(entry.address) = value;
}

// G[j][k] = (M[j][k] - sum over descendants m of k of G[j][m] G[k][m]) / G[k][k]
// To save a barrier, every entry of a row computes G[k][k] for itself. So FACTOR's diagonal must keep M's values.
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
        INVERSE_DIAGONAL(entry.row) = inverse_root;
    } else {
        FACTOR(entry.address) = inverse_root * value;
    }
}

// Column m of G^-1: solves G x = e_m, from m up to the root.
FN void invert_factor(int m) {
    Dof dof = MODEL.dofs.at[m];
    int end = dof.first_ancestor + dof.ancestor_count;
    INVERSE_FACTOR(dof.column) = INVERSE_DIAGONAL(m);
    NO_UNROLL for (int above = end - 2; above >= dof.first_ancestor; --above) {
        Ancestor ancestor = MODEL.ancestors.at[above];
        float sum = 0.0f;
        FOR_RANGE(between, above + 1, end) {
            Ancestor middle = MODEL.ancestors.at[between];
            sum += INVERSE_FACTOR(middle.entry) * FACTOR(ancestor.entry - m + middle.dof);
        }
        INVERSE_FACTOR(ancestor.entry) = -sum * INVERSE_DIAGONAL(ancestor.dof);
    }
}

// Zeroes the padding of G^-1, which products read and nothing else writes.
FN void clear_inverse_factor() {
    FOR_EACH(quad, 0, MODEL.padded_entry_count / QUAD)
        store4(args.arena.inverse_factor + QUAD * quad, vec4(vec3(0.0f), 0.0f));
}

// Computes G. The entries of one level are independent, and are eliminated in parallel, leaves first.
FN void eliminate_inertia(bool damped) {
    FOR_EACH(i, 0, MODEL.entry_count) fill_entry(MODEL.entries.at[i], damped);
    end_phase();
    FOR_RANGE(level, 0, MODEL.entry_level_count) {
        FOR_EACH(i, MODEL.entry_levels.at[level], MODEL.entry_levels.at[level + 1]) eliminate(MODEL.entries.at[i]);
        end_phase();
    }
}

// Computes G and G^-1.
FN void factor_inertia(bool damped) {
    eliminate_inertia(damped);
    FOR_EACH(m, 0, MODEL.nv) invert_factor(m);
    end_phase();
}

// Element k of M x, for the symmetric matrix whose entries are at `entries`, and the vector x at `array`.
FN float inertia_product(int entries, int k, int array) {
    Dof dof = MODEL.dofs.at[k];
    float sum = 0.0f;
    FOR_RANGE(i, 0, dof.ancestor_count) {
        Ancestor ancestor = MODEL.ancestors.at[dof.first_ancestor + i];
        sum += ARENA(entries + ancestor.entry) * ARENA(array + ancestor.dof);
    }
    FOR_RANGE(i, 1, dof.end - k) sum += ARENA(entries + dof.column + i) * ARENA(array + k + i);
    return sum;
}

FN float abs_if(float x, bool magnitude) { return magnitude ? abs(x) : x; }
FN vec3 abs_if(vec3 v, bool magnitude) { return magnitude ? abs(v) : v; }
FN vec4 abs_if(vec4 v, bool magnitude) { return magnitude ? vec4(abs(vec3(v)), abs(v.w)) : v; }

// inverse_factor_product reads four floats at a time, and zero times a stale NaN is NaN. So this clears the padding.
FN void zero_padding(int array, int count) {
    FOR_EACH(i, count, (count + QUAD - 1) / QUAD * QUAD) ARENA(array + i) = 0.0f;
}

// Element k of G^-1 x, or of |G^-1| x if `absolute`, for the vector x at `array`.
FN float inverse_factor_product(int k, int array, bool absolute) {
    ASSERT(array % QUAD == 0 && (args.arena.inverse_factor + MODEL.dofs.at[k].column - k) % QUAD == 0);
    Dof dof = MODEL.dofs.at[k];
    float sum = 0.0f;
    // Both offsets are multiples of QUAD already. The masks tell the compiler so.
    int column = (args.arena.inverse_factor + dof.column - k) & -QUAD, x = array & -QUAD;
    FOR_STEPS(m, k & -QUAD, dof.end, QUAD) {
        sum += dot(abs_if(load4(column + m), absolute), load4(x + m));
    }
    return sum;
}

// For four ancestors from `first` on: their entries of G^-1; and their dofs' elements of the vector at `array`.
FN vec4 ancestor_entries(int first) {
    uvec4 a = MODEL.ancestor_pairs.at[first >> 1], b = MODEL.ancestor_pairs.at[(first >> 1) + 1];
    return vec4(INVERSE_FACTOR(int(a.y)), INVERSE_FACTOR(int(a.w)), INVERSE_FACTOR(int(b.y)), INVERSE_FACTOR(int(b.w)));
}

FN vec4 ancestor_values(int first, int array) {
    uvec4 a = MODEL.ancestor_pairs.at[first >> 1], b = MODEL.ancestor_pairs.at[(first >> 1) + 1];
    return vec4(ARENA(array + int(a.x)), ARENA(array + int(a.z)), ARENA(array + int(b.x)), ARENA(array + int(b.z)));
}

// Element m of G^-T x, or of |G^-T| x if `absolute`.
FN float inverse_factor_transpose_product(int m, int array, bool absolute) {
    Dof dof = MODEL.dofs.at[m];
    float sum = 0.0f;
    FOR_STEPS(first, dof.first_ancestor, dof.first_ancestor + dof.ancestor_count, QUAD) {
        sum += dot(abs_if(ancestor_entries(first), absolute), ancestor_values(first, array));
    }
    return sum;
}

// M^-1[m][m], the squared norm of row m of G^-T.
FN float inverse_inertia(int m) {
    Dof dof = MODEL.dofs.at[m];
    float sum = 0.0f;
    FOR_STEPS(first, dof.first_ancestor, dof.first_ancestor + dof.ancestor_count, QUAD) {
        vec4 weights = ancestor_entries(first);
        sum += dot(weights, weights);
    }
    return sum;
}

#endif
