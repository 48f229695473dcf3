// The whitened Jacobian Y = J G^-T of the coordinates' rows, and its products with vectors.
// A dof's J is a unit vector, so its Y is a column of G^-1, and needs no storage of its own.
#ifndef TRINE_PHYSICS_CONSTRAINT_COORDINATE_JACOBIAN_H
#define TRINE_PHYSICS_CONSTRAINT_COORDINATE_JACOBIAN_H

#include "physics/constraint/coordinate_rows.h"
#include "physics/coordinates/jacobian.h"
#include "physics/dynamics/inertia.h"
#include "physics/step/arena.h"

#define WHITENED_JACOBIAN(i) ARENA(args.arena.whitened_jacobian + (i))

// Y[i][k] = sum over the descendants m of k of G^-1[k][m] J[i][m]. Within a row of J, the non-zeros of a dof's
// descendants directly follow its own.
FN void whiten_derived_jacobians() {
    FOR_EACH(nonzero, 0, MODEL.nonzero_count) {
        JacobianEntry entry = MODEL.jacobian_entries.at[nonzero];
        Dof dof = MODEL.dofs.at[entry.dof];
        int end = DERIVED(entry.derived).first_nonzero + DERIVED(entry.derived).nonzero_count;
        float sum = 0.0f;
        for (int i = nonzero; i < end && MODEL.jacobian_entries.at[i].dof < dof.end; ++i) {
            sum += INVERSE_FACTOR(dof.column + MODEL.jacobian_entries.at[i].dof - entry.dof) * JACOBIAN(i);
        }
        WHITENED_JACOBIAN(nonzero) = sum;
    }
    end_phase();
}

// Element k of Y' f, or of |Y|' f if `absolute`, where f is COORDINATE_FORCE.
FN float whitened_coordinate_force(int k, bool absolute) {
    Dof dof = MODEL.dofs.at[k];
    float sum = inverse_factor_product(k, args.arena.coordinate_forces, absolute);
    FOR_RANGE(i, 0, unless_basic(dof.nonzero_count)) {
        JacobianColumnEntry entry = MODEL.jacobian_by_dof.at[dof.first_nonzero + i];
        sum += abs_if(WHITENED_JACOBIAN(entry.nonzero), absolute) * COORDINATE_FORCE(MODEL.nv + entry.derived);
    }
    return sum;
}

// Coordinate i's element of Y z, or of |Y| z if `absolute`, where z is whitened_qacc.
FN float coordinate_product(int i, bool absolute) {
    if (is_dof(i)) return inverse_factor_transpose_product(i, args.arena.whitened_qacc, absolute);
    return jacobian_row_product(DERIVED(i - MODEL.nv), args.arena.whitened_jacobian, args.arena.whitened_qacc,
                                absolute);
}

// Adds a multiple of coordinate i's row of Y to whitened_qacc.
FN void add_whitened_row(int i, float scale) {
    if (is_dof(i)) {
        Dof dof = MODEL.dofs.at[i];
        FOR_RANGE(n, dof.first_ancestor, dof.first_ancestor + dof.ancestor_count) {
            Ancestor ancestor = MODEL.ancestors.at[n];
            ARENA(args.arena.whitened_qacc + ancestor.dof) += scale * INVERSE_FACTOR(ancestor.entry);
        }
        return;
    }
    DerivedCoordinate derived = DERIVED(i - MODEL.nv);
    FOR_RANGE(nonzero, derived.first_nonzero, derived.first_nonzero + derived.nonzero_count)
        ARENA(args.arena.whitened_qacc + MODEL.jacobian_entries.at[nonzero].dof) += scale * WHITENED_JACOBIAN(nonzero);
}

// The squared norm of coordinate i's row of Y.
FN float coordinate_squared_norm(int i) {
    if (is_dof(i)) return inverse_inertia(i);
    DerivedCoordinate derived = DERIVED(i - MODEL.nv);
    float sum = 0.0f;
    FOR_RANGE(nonzero, derived.first_nonzero, derived.first_nonzero + derived.nonzero_count)
        sum += WHITENED_JACOBIAN(nonzero) * WHITENED_JACOBIAN(nonzero);
    return sum;
}

#endif
