// The solver of the mode `mujoco`: Newton's method on MuJoCo's convex problem (Todorov 2014), island by island.
// docs/contact.md gives the model. With the unconstrained acceleration a0, it finds the a that minimises
//
//     (a - a0)' M (a - a0) / 2  +  the rows' costs at r = J a - aref        (scalar_rows.h, contact_cost.h)
//
// whose gradient is  g = M a - qfrc_smooth - J' f.  An iteration finds a direction (direction.h), and the minimum
// along it (line_search.h). Each step is added to the residuals and to M a, which are never computed afresh. So in
// float32 the gradient keeps falling, where the cancellation in J a - aref would stop it.
//
// convergence.h has the start and the tests for stopping. On a GPU, a small world takes dense_newton.h instead.
#ifndef TRINE_PHYSICS_NEWTON_NEWTON_H
#define TRINE_PHYSICS_NEWTON_NEWTON_H

#include "physics/newton/convergence.h"
#include "physics/newton/dense_newton.h"
#include "physics/newton/direction.h"
#include "physics/newton/islands.h"
#include "physics/newton/line_search.h"
#include "physics/newton/noslip.h"
#include "physics/newton/soft_contacts.h"
#include "physics/step/arena.h"

#define INVERSE_INERTIA(k) ARENA(args.arena.inverse_inertias + (k))

// The island's cost at qacc = alpha p, less a constant. The residuals must still be those of qacc = 0.
FN float cost_along_search(Island island, float alpha) {
    float cost = try_step(island, alpha).row_cost;
    FOR_EACH(m, island.first, island.end_of_dofs) {
        int k = MEMBER(m);
        cost += alpha * SEARCH(k) * (0.5f * alpha * INERTIA_SEARCH(k) - QFRC_SMOOTH(k));
    }
    return end_phase_sum(cost);
}

// Sets the search direction p, and returns the alpha for which the start is alpha p.
FN float choose_start(Island island) {
    float cold_cost = 0.0f;
    NO_UNROLL for (int start = first_start();; ++start) {
        if (start_has_new_direction(start)) {
            FOR_EACH(m, island.first, island.end_of_dofs) SEARCH(MEMBER(m)) = start_direction(start, MEMBER(m));
            end_phase();
            multiply_search(island, starts_along_qacc_smooth(start));
        }
        float cost = cost_along_search(island, start_alpha(start));
        if (takes_start(start, cost, cold_cost)) return start_alpha(start);
        cold_cost = cost;
    }
}

// Adds alpha p to qacc, where try_step has found the forces. Returns the rounding error of the contacts' cost.
FN float move_along_search(Island island, float alpha) {
    float rounding = 0.0f;
    FOR_EACH(m, island.first, island.end_of_coordinates) {
        int i = MEMBER(m);
        add_to_scalar_residuals(i, alpha * SEARCH(i));
        if (!is_dof(i)) continue;
        QACC(i) += alpha * SEARCH(i);
        IMBALANCE(i) += alpha * INERTIA_SEARCH(i);
    }
    FOR_EACH(m, island.end_of_coordinates, island.end) {
        int c = MEMBER(m);
        Spatial residual = add_scaled(SOFT_ROWS(c, residual), alpha, SOFT_ROWS(c, rate));
        rounding += contact_cost_rounding(SOFT(c).diagonal[0].x, residual);
        STORE_SOFT_ROWS(c, residual, residual);
    }
    return end_phase_sum(rounding);
}

// Sets GRADIENT, and returns the estimate of g' M^-1 g / 2.
FN float find_gradient(Island island) {
    float estimate = 0.0f;
    FOR_EACH(m, island.first, island.end_of_dofs) {
        int k = MEMBER(m);
        float gradient = IMBALANCE(k) - constraint_force(k);
        GRADIENT(k) = gradient;
        estimate += 0.5f * INVERSE_INERTIA(k) * gradient * gradient;
    }
    return end_phase_sum(estimate);
}

// Puts the island at qacc = 0, and returns the decrease in cost below which it has converged. The start is alpha p.
FN float begin_island(Island island, float alpha) {
    float least_decrease = 0.0f;
    FOR_EACH(m, island.first, island.end_of_dofs) {
        int k = MEMBER(m);
        DofStart dof = start_dof(k, alpha * SEARCH(k) * INERTIA_SEARCH(k));
        QACC(k) = dof.qacc;
        IMBALANCE(k) = -QFRC_SMOOTH(k);
        INVERSE_INERTIA(k) = dof.inverse_inertia;
        least_decrease += dof.least_decrease;
    }
    return end_phase_sum(least_decrease);
}

// Returns false if it gave up: if it found no way down, met a NaN, or had to solve inexactly and ran out of iterations.
STAGE bool solve_island(Island island) {
    LineMinimum step = {choose_start(island), true};
    Convergence c = {begin_island(island, step.alpha), UNBOUNDED, 0.0f, 0.0f};
    HessianLayout hessian = {{0, 0, 0, 0}, true};
    NO_UNROLL for (int iteration = 0;; ++iteration) {
        c.rounding = move_along_search(island, step.alpha);
        if (judge_step(c, step, iteration) != GOES_ON) return judge_step(c, step, iteration) == HAS_CONVERGED;
        c.estimate = find_gradient(island);
        if (judge_gradient(c) != GOES_ON) return judge_gradient(c) == HAS_CONVERGED;
        if (iteration >= MODEL.constraints.iterations) return hessian.is_whole;

        if (iteration == 0) hessian = lay_out_hessian(island);
        float slope = find_direction(island, hessian, iteration);
        multiply_search(island, false);
        step = search_line(island, slope, negligible_along_line(c));
        note_step(c, slope, step);
    }
}

FN void make_soft_constraints(int contacts) {
    clear_contact_lists();
    FOR_EACH(i, 0, coordinate_count()) {
        store_scalar_rows(i, make_scalar_rows(i));
        store_scalar_forces(i, vec3(0.0f), 0.0f);
    }
    FOR_EACH(c, 0, contacts) make_soft_contact(c);
    FOR_EACH(k, 0, whole_quads(MODEL.nv)) SEARCH(k) = 0.0f;  // products with M and J read beyond an island
    end_phase();
    sort_contact_lists();
    if (!solves_densely(contacts)) make_contact_jacobians(contacts);
}

// Sets QACC and qacc_smooth to the unconstrained acceleration, if anything reads that.
FN void find_smooth_acceleration(int islands) {
    if (!has_tree_without_rows(islands) && !starts_as_mujoco() && args.outputs.snapshot == 0) return;
    solve_inertia(false);
    FOR_EACH(k, 0, MODEL.nv) QACC_SMOOTH(k) = QACC(k);
    end_phase();
}

// Finds QACC and each row's force. Returns false if some island's solver gave up.
FN bool solve_newton(int contacts) {
    make_soft_constraints(contacts);
    int islands = find_islands(contacts);
    find_smooth_acceleration(islands);
    bool converged = true;
    FOR_RANGE(i, 0, islands) {
        bool is_solved = solves_densely(contacts) ? solve_dense_island(island_at(i)) : solve_island(island_at(i));
        converged = converged && is_solved;
    }
    if (MODEL.constraints.noslip_iterations > 0) solve_noslip(islands);
    return converged;
}

#endif
