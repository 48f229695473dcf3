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

#define INERTIA(entry) ARENA(args.arena.inertia + (entry))  // in the mode `mujoco`
#define FACTOR(entry) ARENA(args.arena.factor + (entry))
#define INVERSE_DIAGONAL(k) ARENA(args.arena.inverse_diagonal + (k))
#define INVERSE_FACTOR(entry) ARENA(args.arena.inverse_factor + (entry))
#define LOWER(entry) ARENA(args.arena.lower + (entry))  // for implicit.h

// The product of a derived coordinate's non-zeros for an entry's two dofs. `own` is the one for its row.
FN float jacobian_product(InertiaEntry entry, JacobianColumnEntry own, float weight) {
    if (weight == 0.0f) return 0.0f;
    int other = own.nonzero;
    while (MODEL.jacobian_entries.at[other].dof != entry.column) --other;
    return weight * JACOBIAN(own.nonzero) * JACOBIAN(other);
}

// The inertia that tendons' armature puts between two dofs. As in MuJoCo, that between two branches is left out.
FN float coupled_armature(InertiaEntry entry, Dof dof) {
    float sum = 0.0f;
    FOR_RANGE(i, 0, dof.nonzero_count) {
        JacobianColumnEntry own = MODEL.jacobian_by_dof.at[dof.first_nonzero + i];
        if (own.derived < MODEL.tendon_count) sum += jacobian_product(entry, own, FIELD(tendon_armature, own.derived));
    }
    return sum;
}

// The timestep times the damping that derived coordinates and the fluid put between two dofs. Entries that join two
// branches have no place in the factor, and stay explicit, as in MuJoCo.
FN float coupled_damping(InertiaEntry entry, Dof dof) {
    float sum = 0.0f;
    FOR_RANGE(i, 0, unless_basic(dof.nonzero_count)) {
        JacobianColumnEntry own = MODEL.jacobian_by_dof.at[dof.first_nonzero + i];
        sum += jacobian_product(entry, own, DERIVED_DAMPING(own.derived));
    }
    return unless_basic(MODEL.has_fluid) != 0
               ? sum + fluid_damping(dof, dof_motion(entry.row), dof_motion(entry.column))
               : sum;
}

FN bool has_coupled_damping() {
    return MODEL.implicit_timestep > 0.0f && unless_basic(MODEL.derived_count) + unless_basic(MODEL.has_fluid) > 0;
}

// One entry of M, by the composite rigid body algorithm.
FN float inertia_entry(InertiaEntry entry, bool damped) {
    int k = entry.row;
    float value = spatial_dot(dof_motion(entry.column), load_spatial(args.arena.dof_momenta, k));
    if (damped && has_coupled_damping()) value += coupled_damping(entry, MODEL.dofs.at[k]);
    if (unless_basic(MODEL.has_tendon_armature) != 0) value += coupled_armature(entry, MODEL.dofs.at[k]);
    if (entry.column == k) value += FIELD(dof_armature, k) + (damped ? ARENA(args.arena.implicit_dampings + k) : 0.0f);
    return value;
}

FN void fill_entry(InertiaEntry entry, bool damped) {
    float value = MUJOCO_MODE ? INERTIA(entry.address) : inertia_entry(entry, damped);
    FACTOR(entry.address) = value;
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

// Zeroes an array of inertia entries, for the sake of its padding, which products read and nothing else writes.
FN void clear_entries(int entries) {
    FOR_EACH(quad, 0, MODEL.padded_entry_count / QUAD) store4(entries + QUAD * quad, vec4(vec3(0.0f), 0.0f));
}

// Computes G and G^-1. The entries of one level are independent, and are eliminated in parallel, leaves first.
FN void factor_inertia(bool damped) {
    FOR_EACH(i, 0, MODEL.entry_count) fill_entry(MODEL.entries.at[i], damped);
    end_phase();
    FOR_RANGE(level, 0, MODEL.entry_level_count) {
        FOR_EACH(i, MODEL.entry_levels.at[level], MODEL.entry_levels.at[level + 1]) eliminate(MODEL.entries.at[i]);
        end_phase();
    }
    FOR_EACH(m, 0, MODEL.nv) invert_factor(m);
    end_phase();
}

FN float abs_if(float x, bool magnitude) { return magnitude ? abs(x) : x; }
FN vec3 abs_if(vec3 v, bool magnitude) { return magnitude ? abs(v) : v; }
FN vec4 abs_if(vec4 v, bool magnitude) { return magnitude ? vec4(abs(vec3(v)), abs(v.w)) : v; }

// descendant_product reads four floats at a time, and zero times a stale NaN is NaN. So this clears the padding.
FN void zero_padding(int array, int count) {
    FOR_EACH(i, count, whole_quads(count)) ARENA(array + i) = 0.0f;
}

// The sum over k and its descendants m of entry (m, k), or its magnitude if `absolute`, times x[m]. The matrix is at
// `entries`, and the vector x at `array`.
FN float descendant_product(int entries, int k, int array, bool absolute) {
    ASSERT(array % QUAD == 0 && (entries + MODEL.dofs.at[k].column - k) % QUAD == 0);
    Dof dof = MODEL.dofs.at[k];
    float sum = 0.0f;
    // Both offsets are multiples of QUAD already. The masks tell the compiler so.
    int column = (entries + dof.column - k) & -QUAD, x = array & -QUAD;
    FOR_STEPS(m, k & -QUAD, dof.end, QUAD) {
        sum += dot(abs_if(load4(column + m), absolute), load4(x + m));
    }
    return sum;
}

// For four ancestors from `first` on: their entries of the matrix at `entries`; and their dofs' elements of the vector
// at `array`.
FN vec4 ancestor_entries(int entries, int first) {
    uvec4 a = MODEL.ancestor_pairs.at[first >> 1], b = MODEL.ancestor_pairs.at[(first >> 1) + 1];
    return vec4(ARENA(entries + int(a.y)), ARENA(entries + int(a.w)), ARENA(entries + int(b.y)),
                ARENA(entries + int(b.w)));
}

FN vec4 ancestor_values(int first, int array) {
    uvec4 a = MODEL.ancestor_pairs.at[first >> 1], b = MODEL.ancestor_pairs.at[(first >> 1) + 1];
    return vec4(ARENA(array + int(a.x)), ARENA(array + int(a.z)), ARENA(array + int(b.x)), ARENA(array + int(b.z)));
}

// As descendant_product, but over m and its ancestors k, of entry (m, k) times x[k].
FN float ancestor_product(int entries, int m, int array, bool absolute) {
    Dof dof = MODEL.dofs.at[m];
    float sum = 0.0f;
    FOR_STEPS(first, dof.first_ancestor, dof.first_ancestor + dof.ancestor_count, QUAD) {
        sum += dot(abs_if(ancestor_entries(entries, first), absolute), ancestor_values(first, array));
    }
    return sum;
}

// Element k of G^-1 x and of G^-T x; or with the magnitudes of G^-1, if `absolute`.
FN float inverse_factor_product(int k, int array, bool absolute) {
    return descendant_product(args.arena.inverse_factor, k, array, absolute);
}

FN float inverse_factor_transpose_product(int k, int array, bool absolute) {
    return ancestor_product(args.arena.inverse_factor, k, array, absolute);
}

// Element k of M x. Both sums have the diagonal's term.
FN float inertia_product(int k, int array) {
    return descendant_product(args.arena.inertia, k, array, false) +
           (ancestor_product(args.arena.inertia, k, array, false) -
            INERTIA(MODEL.dofs.at[k].column) * ARENA(array + k));
}

// M^-1[m][m], the squared norm of row m of G^-T.
FN float inverse_inertia(int m) {
    Dof dof = MODEL.dofs.at[m];
    float sum = 0.0f;
    FOR_STEPS(first, dof.first_ancestor, dof.first_ancestor + dof.ancestor_count, QUAD) {
        vec4 weights = ancestor_entries(args.arena.inverse_factor, first);
        sum += dot(weights, weights);
    }
    return sum;
}

#endif
