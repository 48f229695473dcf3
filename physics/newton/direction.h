// The Newton direction p of an island, from H p = -gradient.
//
// A small island's H is factored. A larger one gets the truncated Newton method: conjugate gradients, preconditioned by
// the block diagonal of H, which has a block for each tree. Every iterate of those is a direction of descent.
#ifndef TRINE_PHYSICS_NEWTON_DIRECTION_H
#define TRINE_PHYSICS_NEWTON_DIRECTION_H

#include "physics/newton/cholesky.h"
#include "physics/newton/hessian.h"
#include "physics/newton/jacobian_products.h"
#include "physics/step/arena.h"

#define CG_SOLUTION(k) ARENA(args.arena.cg_solution + (k))
#define CG_RESIDUAL(k) ARENA(args.arena.cg_residual + (k))

CONST int MAX_CG_ITERATIONS = 200;
CONST float CG_FORCING = 0.05f;     // the fraction of its first norm to which the preconditioned residual must fall
CONST int PRECONDITIONER_LIFE = 2;  // in Newton iterations. An older one costs more iterations than a new one saves

// The residual is also the right-hand side of the preconditioner's equations.
FN void set_residual(int k, float residual) {
    CG_RESIDUAL(k) = residual;
    RHS_AT(index_of_dof(k)) = residual;
}

// Solves those equations unless they are solved, and returns residual . solution.
FN float precondition(Island island, Envelope envelope, bool is_solved) {
    if (!is_solved) solve_again(envelope);
    float product = 0.0f;
    FOR_EACH(m, island.first, island.end_of_dofs)
        product += SOLUTION_AT(index_of_dof(MEMBER(m))) * CG_RESIDUAL(MEMBER(m));
    return end_phase_sum(product);
}

// Stores H p in INERTIA_SEARCH, for the direction p in SEARCH, and returns p . H p. It overwrites the rows' forces.
FN float multiply_by_hessian(Island island) {
    multiply_derived_jacobians(island);
    FOR_EACH(m, island.first, island.end_of_coordinates) {
        int i = MEMBER(m);
        COORDINATE_FORCE(i) = COORDINATE_CURVATURE(i) * SEARCH(i);
    }
    FOR_EACH(i, 0, count_row_parts(contact_count(island))) {
        RowPart share = row_part(i, contact_count(island));
        Spatial rate = contact_rate(island, share);
        if (share.is_first) STORE_SOFT_ROWS(share.contact, force, hessian_times(contact_hessian(share.contact), rate));
    }
    end_phase();

    float curvature = 0.0f;
    FOR_EACH(m, island.first, island.end_of_dofs) {
        int k = MEMBER(m);
        INERTIA_SEARCH(k) = inertia_product(k, args.arena.search) + constraint_force(k);
        curvature += SEARCH(k) * INERTIA_SEARCH(k);
    }
    return end_phase_sum(curvature);
}

// The system must hold the preconditioner's factor. A new factor comes with the solution for -GRADIENT.
STAGE void conjugate_gradients(Island island, Envelope envelope, bool is_new_factor) {
    FOR_EACH(m, island.first, island.end_of_dofs) {
        int k = MEMBER(m);
        set_residual(k, -GRADIENT(k));
        CG_SOLUTION(k) = 0.0f;
        SEARCH(k) = 0.0f;
    }
    end_phase();

    float goal = 0.0f, previous = UNBOUNDED;
    FOR_RANGE(iteration, 0, MAX_CG_ITERATIONS) {
        float product = precondition(island, envelope, is_new_factor && iteration == 0);
        if (iteration == 0) goal = CG_FORCING * CG_FORCING * product;
        if (!(product > goal)) break;
        FOR_EACH(m, island.first, island.end_of_dofs)
            SEARCH(MEMBER(m)) = SOLUTION_AT(index_of_dof(MEMBER(m))) + product / previous * SEARCH(MEMBER(m));
        end_phase();

        float curvature = multiply_by_hessian(island);
        if (!(curvature > 0.0f)) break;  // only rounding can cause that
        float alpha = product / curvature;
        FOR_EACH(m, island.first, island.end_of_dofs) {
            int k = MEMBER(m);
            CG_SOLUTION(k) += alpha * SEARCH(k);
            set_residual(k, CG_RESIDUAL(k) - alpha * INERTIA_SEARCH(k));
        }
        end_phase();
        previous = product;
    }
}

// Sets SEARCH, and returns the cost's slope along it.
STAGE float find_direction(Island island, HessianLayout hessian, int iteration) {
    bool factors = hessian.is_whole || iteration % PRECONDITIONER_LIFE == 0;
    if (factors) {
        fill_hessian(island, hessian);
        solve_system(hessian.envelope, !hessian.is_whole);
    }
    if (!hessian.is_whole) conjugate_gradients(island, hessian.envelope, factors);

    float slope = 0.0f;
    FOR_EACH(m, island.first, island.end_of_dofs) {
        int k = MEMBER(m);
        SEARCH(k) = hessian.is_whole ? SOLUTION_AT(index_of_dof(k)) : CG_SOLUTION(k);
        slope += GRADIENT(k) * SEARCH(k);
    }
    return end_phase_sum(slope);
}

#endif
