// MuJoCo's NoSlip pass, which stops the creep of soft friction. After the main solver, it keeps the normal forces, and
// solves for the friction forces again with no regulariser, by projected Gauss-Seidel on the dual problem.
//
// With the whitened Jacobian Y = J G^-T (constraint/rows.h), and z = Y' df for the changes df of all forces so far, the
// rows of one constraint have the residual r + Y z, and the inverse inertia A = Y Y'. Their step minimises
//
//     df' (r + Y z) + df' A df / 2        within the friction cone, or the friction loss
//
// Gauss-Seidel is sequential, so one lane takes each island.
#ifndef TRINE_PHYSICS_NEWTON_NOSLIP_H
#define TRINE_PHYSICS_NEWTON_NOSLIP_H

#include "physics/constraint/apply_forces.h"
#include "physics/constraint/contact_frame.h"
#include "physics/newton/contact_cost.h"
#include "physics/newton/islands.h"
#include "physics/step/arena.h"

CONST int FRICTION_ROWS = 5;
CONST int MAX_SECULAR_STEPS = 20;
CONST float DUAL_ROUNDING = 1e-6f;  // relative

// One contact's friction rows, each scaled by its coefficient, so that the cone's section is a ball or a box.
struct FrictionBlock {
    int count;
    float inverse_inertia[FRICTION_ROWS * FRICTION_ROWS];  // A
    float residual[FRICTION_ROWS];
    float force[FRICTION_ROWS];
};

#define BLOCK_ENTRY(matrix, i, j) matrix[FRICTION_ROWS * (i) + (j)]

FN float friction_row(Spatial rows, int i) { return i < 2 ? rows.linear[i + 1] : rows.angular[i - 2]; }

FN Spatial add_to_friction_row(Spatial rows, int i, float value) {
    return add_scaled(rows, value, spatial(unit_axis(i - 2), i < 2 ? unit_axis(i + 1) : vec3(0.0f)));
}

// Returns the decrease in the dual cost.
FN float relax_friction_loss(int i) {
    ScalarRows rows = load_scalar_rows(i);
    if (rows.friction_loss == 0.0f) return 0.0f;
    float residual = rows.residual.x + coordinate_product(i, false), inverse = coordinate_squared_norm(i);
    float force =
        clamp(FRICTION_LOSS_FORCE(i) - residual / max(inverse, TINY), -rows.friction_loss, rows.friction_loss);
    float change = force - FRICTION_LOSS_FORCE(i);
    FRICTION_LOSS_FORCE(i) = force;
    add_whitened_row(i, change);
    return -change * (residual + 0.5f * inverse * change);
}

// The dofs that move a contact: all those of body b, and then the rest of body a's.
FN int dof_count_of(Contact contact) {
    return contact.ancestor_count_a + contact.ancestor_count_b - contact.common_ancestors;
}

FN int dof_of(Contact contact, int n) {
    int on_a = n - contact.ancestor_count_b;
    return MODEL.ancestors
        .at[on_a < 0 ? contact.first_ancestor_b + n : contact.first_ancestor_a + contact.common_ancestors + on_a]
        .dof;
}

FN Spatial whitened_column(int c, int k) { return into_frame(soft_frame(c), whitened_motion(CONTACT(c), k)); }

FN FrictionBlock friction_block(int c, Spatial friction, Spatial force) {
    Contact contact = CONTACT(c);
    FrictionBlock block;
    block.count = contact.condim - 1;
    FOR_RANGE(i, 0, FRICTION_ROWS) {
        block.residual[i] = friction_row(times(friction, SOFT_ROWS(c, residual)), i);
        block.force[i] = friction_row(force, i) / max(friction_row(friction, i), TINY);
        FOR_RANGE(j, 0, FRICTION_ROWS) BLOCK_ENTRY(block.inverse_inertia, i, j) = 0.0f;
    }
    FOR_RANGE(n, 0, dof_count_of(contact)) {
        int k = dof_of(contact, n);
        Spatial column = times(friction, whitened_column(c, k));
        FOR_RANGE(i, 0, block.count) {
            block.residual[i] += friction_row(column, i) * WHITENED_QACC(k);
            FOR_RANGE(j, 0, block.count)
                BLOCK_ENTRY(block.inverse_inertia, i, j) += friction_row(column, i) * friction_row(column, j);
        }
    }
    return block;
}

// For a pyramid. Each pair of opposite edges keeps its total force `load`, which bounds its friction row.
FN Spatial step_within_box(FrictionBlock block, Spatial load) {
    Spatial change = zero_spatial();
    FOR_RANGE(i, 0, block.count) {
        float residual = block.residual[i], bound = friction_row(load, i);
        FOR_RANGE(j, 0, i) residual += BLOCK_ENTRY(block.inverse_inertia, i, j) * friction_row(change, j);
        float force = block.force[i] - residual / max(BLOCK_ENTRY(block.inverse_inertia, i, i), TINY);
        change = add_to_friction_row(change, i, clamp(force, -bound, bound) - block.force[i]);
    }
    return change;
}

// For an elliptic cone, which bounds the force's norm: a trust-region subproblem. Its solution x has
// (A + lambda I) (x - force) = -residual - lambda force, and Newton's method on 1 / |x| finds the multiplier lambda
// (More and Sorensen 1983). The Cholesky factor L of A + lambda I gives the derivative, from |L^-1 x|.
FN Spatial step_within_ball(FrictionBlock block, float radius) {
    float factor[FRICTION_ROWS * FRICTION_ROWS], x[FRICTION_ROWS], lambda = 0.0f, norm = 0.0f;
    float least_pivot = TINY;  // for a row that nothing moves, but for rounding
    FOR_RANGE(i, 0, block.count)
        least_pivot += DUAL_ROUNDING * DUAL_ROUNDING * BLOCK_ENTRY(block.inverse_inertia, i, i);
    FOR_RANGE(attempt, 0, MAX_SECULAR_STEPS) {
        FOR_RANGE(i, 0, block.count) {
            x[i] = -block.residual[i] - lambda * block.force[i];
            FOR_RANGE(j, 0, i + 1) {
                float given = BLOCK_ENTRY(block.inverse_inertia, i, j), entry = given;
                FOR_RANGE(m, 0, j) entry -= BLOCK_ENTRY(factor, i, m) * BLOCK_ENTRY(factor, j, m);
                BLOCK_ENTRY(factor, i, j) = j < i ? entry / BLOCK_ENTRY(factor, j, j)
                                                  : sqrt(max(entry + lambda, DUAL_ROUNDING * given + least_pivot));
                x[i] = j < i ? x[i] - BLOCK_ENTRY(factor, i, j) * x[j] : x[i] / BLOCK_ENTRY(factor, i, i);
            }
        }
        NO_UNROLL for (int i = block.count - 1; i >= 0; --i) {
            FOR_RANGE(j, i + 1, block.count) x[i] -= BLOCK_ENTRY(factor, j, i) * x[j];
            x[i] /= BLOCK_ENTRY(factor, i, i);
        }

        float whitened[FRICTION_ROWS], square = 0.0f, whitened_square = 0.0f;
        FOR_RANGE(i, 0, block.count) {
            x[i] += block.force[i];
            whitened[i] = x[i];
            FOR_RANGE(j, 0, i) whitened[i] -= BLOCK_ENTRY(factor, i, j) * whitened[j];
            whitened[i] /= BLOCK_ENTRY(factor, i, i);
            square += x[i] * x[i];
            whitened_square += whitened[i] * whitened[i];
        }
        norm = sqrt(square);
        if (!(norm > (1.0f + DUAL_ROUNDING) * radius)) break;
        lambda += square / max(whitened_square, TINY) * (norm - radius) / radius;
    }
    Spatial change = zero_spatial();
    FOR_RANGE(i, 0, block.count)
        change = add_to_friction_row(change, i, radius / max(norm, radius) * x[i] - block.force[i]);
    return change;
}

FN Spatial edge_loads(Cone cone, Spatial residual) {
    return spatial(pyramid_edges(cone.mass, cone.friction.angular, residual.linear.x, residual.angular).load,
                   pyramid_edges(cone.mass, cone.friction.linear, residual.linear.x, residual.linear).load);
}

// Returns the decrease in the dual cost.
FN float relax_contact(int c) {
    Cone cone = cone_of(c);
    Spatial force = SOFT_ROWS(c, force);
    if (CONTACT(c).condim < 3 || !(force.linear.x > 0.0f)) return 0.0f;
    FrictionBlock block = friction_block(c, cone.friction, force);
    Spatial change = cone.mu == 0.0f ? step_within_box(block, edge_loads(cone, SOFT_ROWS(c, residual)))
                                     : step_within_ball(block, force.linear.x);
    float decrease = 0.0f;
    FOR_RANGE(i, 0, block.count) {
        float mean_residual = block.residual[i];
        FOR_RANGE(j, 0, block.count)
            mean_residual += 0.5f * BLOCK_ENTRY(block.inverse_inertia, i, j) * friction_row(change, j);
        decrease -= friction_row(change, i) * mean_residual;
    }

    change = times(cone.friction, change);
    STORE_SOFT_ROWS(c, force, add(force, change));
    FOR_RANGE(n, 0, dof_count_of(CONTACT(c))) {
        int k = dof_of(CONTACT(c), n);
        WHITENED_QACC(k) += spatial_dot(whitened_column(c, k), change);
    }
    return decrease;
}

FN void relax_island(Island island) {
    float trace = 0.0f;
    FOR_RANGE(m, island.first, island.end_of_dofs) trace += INERTIA(MODEL.dofs.at[MEMBER(m)].column);
    FOR_RANGE(sweep, 0, MODEL.constraints.noslip_iterations) {
        float decrease = 0.0f;
        FOR_RANGE(m, island.first, island.end_of_coordinates) decrease += relax_friction_loss(MEMBER(m));
        FOR_RANGE(m, island.end_of_coordinates, island.end) decrease += relax_contact(MEMBER(m));
        if (sweep > 0 && decrease < MODEL.constraints.noslip_tolerance * trace) break;
    }
}

STAGE void solve_noslip(int islands) {
    FOR_EACH(k, 0, MODEL.nv) WHITENED_QACC(k) = 0.0f;
    clear_entries(args.arena.inverse_factor);
    factor_inertia(false);
    whiten_derived_jacobians();
    FOR_EACH(i, 0, islands) relax_island(island_at(i));
    end_phase();
    FOR_EACH(k, 0, MODEL.nv) QACC(k) += inverse_factor_transpose_product(k, args.arena.whitened_qacc, false);
    end_phase();
}

#endif
