// The solver of the mode `mujoco`: Newton's method on MuJoCo's convex problem (Todorov 2014), island by island.
// docs/contact.md gives the model. With the unconstrained acceleration a0, it finds the a that minimises
//
//     (a - a0)' M (a - a0) / 2  +  the rows' costs at r = J a - aref        (scalar_rows.h, contact_cost.h)
//
// whose gradient is  g = M a - qfrc_smooth - J' f.  An iteration finds a direction (direction.h), and the minimum
// along it (line_search.h). Each step is added to the residuals and to M a, which are never computed afresh. So in
// float32 the gradient keeps falling, where the cancellation in J a - aref would stop it.
//
// The Hessian is at least M, so the cost is within g' M^-1 g / 2 of its minimum. That bound is estimated from M's
// pivots. An island has converged when the estimate, or the decrease that the last direction promised, is under the
// model's tolerance times the trace of the island's M, or is lost in rounding.
#ifndef TRINE_PHYSICS_NEWTON_NEWTON_H
#define TRINE_PHYSICS_NEWTON_NEWTON_H

#include "physics/dynamics/acceleration.h"
#include "physics/dynamics/integrate.h"
#include "physics/newton/direction.h"
#include "physics/newton/islands.h"
#include "physics/newton/line_search.h"
#include "physics/newton/noslip.h"
#include "physics/newton/soft_contacts.h"
#include "physics/step/arena.h"

// The least decrease that float32 can tell, as a fraction of the accelerations' squared norm in M.
CONST float COST_ROUNDING = 1e-13f;
CONST float STALL_MARGIN = 1e4f;  // large forces that cancel may raise that least decrease by this factor

// The island's cost at qacc = p, for the direction p that multiply_search took. The residuals must still be those of
// qacc = 0.
FN float cost_at_search(Island island) {
    float cost = try_step(island, 1.0f).row_cost;
    FOR_EACH(m, island.first, island.end_of_dofs) {
        int k = MEMBER(m);
        cost += 0.5f * (SEARCH(k) - QACC_SMOOTH(k)) * (INERTIA_SEARCH(k) - QFRC_SMOOTH(k));
    }
    return end_phase_sum(cost);
}

// Takes, as the search direction, the cheaper of qacc_smooth and the last step's qacc. The warm start mostly wins,
// so it is tried second, and qacc_smooth is tried again only if it loses.
FN void choose_start(Island island) {
    float smooth_cost = 0.0f;
    NO_UNROLL for (int attempt = MODEL.constraints.warmstart != 0 ? 0 : 2;; ++attempt) {
        FOR_EACH(m, island.first, island.end_of_dofs) {
            int k = MEMBER(m);
            SEARCH(k) = attempt == 1 ? QACC_WARMSTART(k) : QACC_SMOOTH(k);
        }
        end_phase();
        multiply_search(island, attempt != 1);
        float cost = cost_at_search(island);
        if (attempt == 2 || (attempt == 1 && cost <= smooth_cost)) break;
        smooth_cost = cost;
    }
}

// Adds alpha p to qacc, where try_step has found the forces. Returns the rounding error of the contacts' cost: the
// normal force of a contact that slides fast is a small difference of large residuals.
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
        rounding += COST_ROUNDING * SOFT(c).diagonal[0].x * residual.linear.x * residual.linear.x;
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
        estimate += 0.5f * INVERSE_PIVOT(k) * gradient * gradient;
    }
    return end_phase_sum(estimate);
}

// Puts the island at qacc = 0, and returns the decrease in cost below which it has converged. SEARCH must hold the
// start.
FN float begin_island(Island island) {
    float least_decrease = 0.0f;
    FOR_EACH(m, island.first, island.end_of_dofs) {
        int k = MEMBER(m);
        QACC(k) = 0.0f;
        IMBALANCE(k) = -QFRC_SMOOTH(k);
        least_decrease += FIELD(tolerance, 0) * INERTIA(MODEL.dofs.at[k].column) +
                          COST_ROUNDING * (SEARCH(k) * INERTIA_SEARCH(k) + QACC_SMOOTH(k) * QFRC_SMOOTH(k));
    }
    return end_phase_sum(least_decrease);
}

// Returns false if it gave up: if it found no way down, met a NaN, or had to solve inexactly and ran out of iterations.
STAGE bool solve_island(Island island) {
    choose_start(island);
    float least_decrease = begin_island(island), decrease = UNBOUNDED;
    LineMinimum step = {1.0f, true};
    HessianLayout hessian = {{0, 0, 0, 0}, true};
    NO_UNROLL for (int iteration = 0;; ++iteration) {
        float rounding = move_along_search(island, step.alpha), negligible = least_decrease + rounding;
        if (!is_smaller(rounding, UNBOUNDED)) return false;
        if (!(decrease > (step.is_found ? negligible : STALL_MARGIN * negligible))) return true;
        if (step.alpha == 0.0f) return false;
        float estimate = find_gradient(island);
        if (!is_smaller(estimate, UNBOUNDED)) return false;
        if (!(estimate > negligible)) return true;
        if (iteration >= MODEL.constraints.iterations) return hessian.is_whole;

        if (iteration == 0) hessian = lay_out_hessian(island);
        float slope = find_direction(island, hessian, iteration);
        multiply_search(island, false);
        step = search_line(island, slope, LINE_TOLERANCE * least_decrease + rounding);
        // Newton's method predicts this for a full step, so that a short step is not taken for convergence.
        decrease = slope < 0.0f ? -0.5f * slope * max(step.alpha, 1.0f) : estimate;
        least_decrease = max(least_decrease, COST_ROUNDING * decrease);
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
    FOR_EACH(k, 0, MODEL.nv) QACC_SMOOTH(k) = QACC(k);
    end_phase();
    sort_contact_lists();
    make_contact_jacobians(contacts);
}

// From the unconstrained acceleration in QACC, finds QACC and each row's force. Returns false if some island's solver
// gave up.
FN bool solve_newton(int contacts) {
    make_soft_constraints(contacts);
    int islands = find_islands(contacts);
    bool converged = true;
    FOR_RANGE(i, 0, islands) converged = solve_island(island_at(i)) && converged;
    if (MODEL.constraints.noslip_iterations > 0) solve_noslip(islands);
    return converged;
}

#endif
