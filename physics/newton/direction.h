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

#define GRADIENT(k) ARENA(args.arena.gradient + (k))
#define CG_SOLUTION(k) ARENA(args.arena.cg_solution + (k))
#define CG_RESIDUAL(k) ARENA(args.arena.cg_residual + (k))

CONST int MAX_CG_ITERATIONS = 200;
CONST float CG_FORCING = 0.1f;  // the fraction of its first norm to which the preconditioned residual must fall

// Solves the blocks' equations for CG_RESIDUAL, after factoring them if asked. Returns residual . solution.
FN float precondition(Island island, bool factors) {
    float product = 0.0f;
    FOR_EACH(m, island.first, island.end_of_dofs) {
        int root = MEMBER(m);
        if (MODEL.dofs.at[root].ancestor_count > 1) continue;
        int count = MODEL.dofs.at[root].end - root, first = place_of(root), end = first + whole_quads(count);
        if (factors) factor_tree(first, end);
        FOR_RANGE(i, 0, end - first) HESSIAN_RIGHT_SIDE(first + i) = i < count ? CG_RESIDUAL(root + i) : 0.0f;
        solve_tree(first, end);
        FOR_RANGE(i, 0, count) product += SOLUTION(first + i) * CG_RESIDUAL(root + i);
    }
    return end_phase_sum(product);
}

// Stores H p in INERTIA_SEARCH, for the direction p in SEARCH, and returns p . H p. It overwrites the rows' forces.
FN float multiply_by_hessian(Island island) {
    multiply_search(island, false);
    FOR_EACH(m, island.first, island.end_of_coordinates) {
        int i = MEMBER(m);
        COORDINATE_FORCE(i) = COORDINATE_CURVATURE(i) * SEARCH(i);
    }
    FOR_EACH(m, island.end_of_coordinates, island.end) {
        int c = MEMBER(m);
        STORE_SOFT_ROWS(c, force, hessian_times(contact_hessian(c), SOFT_ROWS(c, rate)));
    }
    end_phase();

    float curvature = 0.0f;
    FOR_EACH(m, island.first, island.end_of_dofs) {
        int k = MEMBER(m);
        INERTIA_SEARCH(k) += constraint_force(k);
        curvature += SEARCH(k) * INERTIA_SEARCH(k);
    }
    return end_phase_sum(curvature);
}

FN void conjugate_gradients(Island island) {
    FOR_EACH(m, island.first, island.end_of_dofs) {
        int k = MEMBER(m);
        CG_RESIDUAL(k) = -GRADIENT(k);
        CG_SOLUTION(k) = 0.0f;
        SEARCH(k) = 0.0f;
    }
    end_phase();

    float goal = 0.0f, previous = UNBOUNDED;
    FOR_RANGE(iteration, 0, MAX_CG_ITERATIONS) {
        float product = precondition(island, iteration == 0);
        if (iteration == 0) goal = CG_FORCING * CG_FORCING * product;
        if (!(product > goal)) break;
        FOR_EACH(m, island.first, island.end_of_dofs)
            SEARCH(MEMBER(m)) = SOLUTION(place_of(MEMBER(m))) + product / previous * SEARCH(MEMBER(m));
        end_phase();

        float curvature = multiply_by_hessian(island);
        if (!(curvature > 0.0f)) break;  // only rounding can cause that
        float alpha = product / curvature;
        FOR_EACH(m, island.first, island.end_of_dofs) {
            int k = MEMBER(m);
            CG_SOLUTION(k) += alpha * SEARCH(k);
            CG_RESIDUAL(k) -= alpha * INERTIA_SEARCH(k);
        }
        end_phase();
        previous = product;
    }
}

// Sets SEARCH.
STAGE void find_direction(Island island, Envelope envelope) {
    FOR_EACH(place, 0, envelope.places) {
        int k = hessian_row(place).dof;
        HESSIAN_RIGHT_SIDE(place) = k != NONE ? -GRADIENT(k) : 0.0f;
        fill_hessian_row(place);
    }
    end_phase();

    if (envelope.is_whole) {
        factor_and_solve(envelope.places);
    } else {
        conjugate_gradients(island);
    }
    FOR_EACH(m, island.first, island.end_of_dofs) {
        int k = MEMBER(m);
        SEARCH(k) = envelope.is_whole ? SOLUTION(place_of(k)) : CG_SOLUTION(k);
    }
    end_phase();
}

#endif
