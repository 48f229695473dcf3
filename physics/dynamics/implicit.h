// The `implicit` integrator, which also treats the bias force c(v) implicitly. From implicitfast's acceleration a0:
//
//     (M + h dc/dv) a = M a0            M includes the implicit damping
//
// The matrix has M's sparsity but no symmetry, so it is eliminated as in inertia.h, with a value on each side of
// the diagonal. A body with velocity V and inertia I needs the force I A + V x* I V. For a dof with motion S,
// whose joint takes the velocity from V0 to V1,  dV = S  and  dA = (V0 + V1 - V) x S.
#ifndef TRINE_PHYSICS_DYNAMICS_IMPLICIT_H
#define TRINE_PHYSICS_DYNAMICS_IMPLICIT_H

#include "physics/dynamics/composite_bodies.h"
#include "physics/dynamics/inertia.h"
#include "physics/step/arena.h"

// For entry (m, k), LOWER holds element [m][k] and UPPER holds element [k][m]. LOWER starts as M.
#define UPPER(entry) ARENA(args.arena.upper + (entry))
#define RHS(k) QFRC_SMOOTH(k)

// V0 + V1, the velocities before and after dof k's joint. The three rotations or translations of a joint share theirs.
FN Spatial velocities_around(int k) {
    Dof dof = MODEL.dofs.at[k];
    Joint joint = JOINT(dof.joint);
    int first = joint.kind > JOINT_BALL ? k : joint.dof + (k - joint.dof) / 3 * 3;
    int end = joint.kind > JOINT_BALL ? k + 1 : first + 3;
    Spatial sum = zero_spatial();
    FOR_RANGE(i, 0, dof.ancestor_count + end - k - 1) {
        int j =
            i < dof.ancestor_count ? MODEL.ancestors.at[dof.first_ancestor + i].dof : k + 1 + i - dof.ancestor_count;
        sum = add_scaled(sum, j < first ? 2.0f * QVEL(j) : QVEL(j), dof_motion(j));
    }
    return sum;
}

// dc[row] / dv[column], summed over the subtree of the deeper dof.
FN float bias_derivative(int row, int column) {
    int root = MODEL.dofs.at[max(row, column)].body;
    Spatial motion = dof_motion(column), around = velocities_around(column), force = zero_spatial();
    FOR_RANGE(b, root, MODEL.bodies.at[root].end) {
        CompositeBody body = inertia_of(b);
        Spatial velocity = load_spatial(args.arena.cvel, b);
        force = add(force, momentum_of(body, cross_motion(add_scaled(around, -1.0f, velocity), motion)));
        force = add(force, cross_force(motion, momentum_of(body, velocity)));
        force = add(force, cross_force(velocity, momentum_of(body, motion)));
    }
    return spatial_dot(dof_motion(row), force);
}

// One entry of the LU factorisation, and forward substitution on the right-hand side.
FN void eliminate_both_sides(InertiaEntry entry) {
    int k = entry.row, j = entry.column;
    Dof dof = MODEL.dofs.at[k];
    float lower = LOWER(entry.address), upper = lower;
    for (int side = 0; side < 2; ++side) {
        float change = MODEL.timestep * bias_derivative(side == 0 ? k : j, side == 0 ? j : k);
        lower += side == 0 ? change : 0.0f;
        upper += side == 0 ? 0.0f : change;
    }
    FOR_RANGE(i, 1, dof.end - k) {
        float inverse_pivot = 1.0f / LOWER(MODEL.dofs.at[k + i].column);
        lower -= inverse_pivot * UPPER(dof.column + i) * LOWER(entry.address + i);
        upper -= inverse_pivot * UPPER(entry.address + i) * LOWER(dof.column + i);
        if (j == k) RHS(k) -= inverse_pivot * UPPER(dof.column + i) * RHS(k + i);
    }
    LOWER(entry.address) = lower;
    UPPER(entry.address) = upper;
}

// Back substitution for dof k. Its ancestors must have their new accelerations.
FN void substitute(int k) {
    Dof dof = MODEL.dofs.at[k];
    float rest = RHS(k);
    FOR_RANGE(i, 0, dof.ancestor_count - 1) {
        Ancestor ancestor = MODEL.ancestors.at[dof.first_ancestor + i];
        rest -= LOWER(ancestor.entry) * QACC(ancestor.dof);
    }
    QACC(k) = rest / LOWER(dof.column);
}

// Element k of M qacc, while LOWER still holds M. Unlike inertia_product, it reads no padding.
FN float symmetric_product(int k) {
    Dof dof = MODEL.dofs.at[k];
    float sum = 0.0f;
    FOR_RANGE(i, 0, dof.ancestor_count) {
        Ancestor ancestor = MODEL.ancestors.at[dof.first_ancestor + i];
        sum += LOWER(ancestor.entry) * QACC(ancestor.dof);
    }
    FOR_RANGE(i, 1, dof.end - k) sum += LOWER(dof.column + i) * QACC(k + i);
    return sum;
}

// Replaces QACC.
FN void solve_implicit_bias() {
    FOR_EACH(k, 0, MODEL.nv) RHS(k) = symmetric_product(k);
    end_phase();
    FOR_RANGE(level, 0, MODEL.entry_level_count) {
        FOR_EACH(i, MODEL.entry_levels.at[level], MODEL.entry_levels.at[level + 1]) {
            eliminate_both_sides(MODEL.entries.at[i]);
        }
        end_phase();
    }
    for (int level = MODEL.entry_level_count - 1; level >= 0; --level) {
        FOR_EACH(i, MODEL.entry_levels.at[level], MODEL.entry_levels.at[level + 1]) {
            InertiaEntry entry = MODEL.entries.at[i];
            if (entry.row == entry.column) substitute(entry.row);
        }
        end_phase();
    }
}

#endif
