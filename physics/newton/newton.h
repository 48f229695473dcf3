// The solver of the mode `mujoco`: Newton's method on MuJoCo's convex problem (Todorov 2014), island by island.
// docs/contact.md gives the model. With the unconstrained acceleration a0, it finds the a that minimises
//
//     (a - a0)' M (a - a0) / 2  +  the rows' costs at r = J a - aref        (scalar_rows.h, contact_cost.h)
//
// whose gradient is  g = M a - qfrc_smooth - J' f.  An iteration finds a direction (direction.h), and the minimum
// along it (line_search.h). Each step is added to the residuals and to M a, which are never computed afresh. So in
// float32 the gradient keeps falling, where the cancellation in J a - aref would stop it.
//
// The Hessian is at least M, so the cost is within g' M^-1 g / 2 of its minimum. An island has converged when that
// bound, or the decrease that the last direction promised, is under the model's tolerance times the trace of the
// island's M.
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
    float cost = 0.0f;
    FOR_EACH(m, island.first, island.end_of_coordinates) {
        int i = MEMBER(m);
        cost += scalar_response(i, SEARCH(i)).cost;
        if (is_dof(i)) cost += 0.5f * (SEARCH(i) - QACC_SMOOTH(i)) * (INERTIA_SEARCH(i) - QFRC_SMOOTH(i));
    }
    FOR_EACH(m, island.end_of_coordinates, island.end) cost += response_after(MEMBER(m), 1.0f).cost;
    return end_phase_sum(cost);
}

// Takes, as the search direction, the cheaper of qacc_smooth and the last step's qacc. The warm start mostly wins,
// so it is tried second, and qacc_smooth is multiplied again only if it loses.
FN void choose_start(Island island) {
    float smooth_cost = 0.0f;
    NO_UNROLL for (int attempt = MODEL.constraints.warmstart != 0 ? 0 : 2;; ++attempt) {
        FOR_EACH(m, island.first, island.end_of_dofs) {
            int k = MEMBER(m);
            SEARCH(k) = attempt == 1 ? QACC_WARMSTART(k) : QACC_SMOOTH(k);
        }
        end_phase();
        multiply_search(island, attempt != 1);
        if (attempt == 2) break;

        float cost = cost_at_search(island);
        if (attempt == 1 && cost <= smooth_cost) break;
        smooth_cost = cost;
    }
}

FN void move_scalar_rows(int i, float change) {
    ScalarResponse response = scalar_response(i, change);
    store_scalar_forces(i, response.forces, response.curvature);
    ScalarRows rows = load_scalar_rows(i);
    rows.residual += vec3(change);
    store_scalar_rows(i, rows);
}

// Adds alpha p to qacc, and finds the rows' forces and curvatures there.
FN void move_along_search(Island island, float alpha) {
    FOR_EACH(m, island.first, island.end_of_coordinates) {
        int i = MEMBER(m);
        if (has_scalar_rows(i)) move_scalar_rows(i, alpha * SEARCH(i));
        if (!is_dof(i)) continue;
        QACC(i) += alpha * SEARCH(i);
        IMBALANCE(i) += alpha * INERTIA_SEARCH(i);
    }
    FOR_EACH(m, island.end_of_coordinates, island.end) {
        int c = MEMBER(m);
        Spatial residual = add_scaled(SOFT_ROWS(c, residual), alpha, SOFT_ROWS(c, rate));
        ContactResponse response = contact_response(cone_of(c), residual);
        STORE_SOFT_ROWS(c, residual, residual);
        STORE_SOFT_ROWS(c, force, response.force);
        store_contact_hessian(c, response.hessian);
    }
    end_phase();
}

// Sets GRADIENT, and returns the bound g' M^-1 g / 2.
FN float find_gradient(Island island) {
    FOR_EACH(m, island.first, island.end_of_dofs) {
        int k = MEMBER(m);
        GRADIENT(k) = IMBALANCE(k) - constraint_force(k);
    }
    end_phase();
    float bound = 0.0f;
    FOR_EACH(m, island.first, island.end_of_dofs) {
        float whitened = inverse_factor_product(MEMBER(m), args.arena.gradient, false);
        bound += 0.5f * whitened * whitened;
    }
    return end_phase_sum(bound);
}

FN float slope_along_search(Island island) {
    float slope = 0.0f;
    FOR_EACH(m, island.first, island.end_of_dofs) slope += GRADIENT(MEMBER(m)) * SEARCH(MEMBER(m));
    return end_phase_sum(slope);
}

// Puts the island at qacc = 0, and returns the decrease in cost below which it has converged. SEARCH must hold the
// start.
FN float begin_island(Island island) {
    float least_decrease = 0.0f;
    FOR_EACH(m, island.first, island.end_of_dofs) {
        int k = MEMBER(m);
        QACC(k) = 0.0f;
        IMBALANCE(k) = -QFRC_SMOOTH(k);
        least_decrease += MODEL.constraints.tolerance * ARENA(args.arena.inertia + MODEL.dofs.at[k].column) +
                          COST_ROUNDING * (SEARCH(k) * INERTIA_SEARCH(k) + QACC_SMOOTH(k) * QFRC_SMOOTH(k));
    }
    return end_phase_sum(least_decrease);
}

// Returns false if it gave up: if it found no way down, met a NaN, or had to solve inexactly and ran out of iterations.
STAGE bool solve_island(Island island) {
    choose_start(island);
    float least_decrease = begin_island(island), decrease = UNBOUNDED, alpha = 1.0f;
    Envelope envelope = {0, true};
    NO_UNROLL for (int iteration = 0;; ++iteration) {
        move_along_search(island, alpha);
        if (!(decrease > least_decrease)) return true;
        if (alpha == 0.0f) return decrease < STALL_MARGIN * least_decrease;
        float bound = find_gradient(island);
        if (!is_smaller(bound, UNBOUNDED)) return false;
        if (!(bound > least_decrease)) return true;
        if (iteration >= MODEL.constraints.iterations) return envelope.is_whole;

        if (iteration == 0) envelope = lay_out_hessian(island);
        find_direction(island, envelope);
        multiply_search(island, false);
        float slope = slope_along_search(island);
        alpha = slope < 0.0f ? search_line(island, slope, least_decrease) : 0.0f;
        // Newton's method predicts this for a full step, so that a short step is not taken for convergence.
        decrease = slope < 0.0f ? -0.5f * slope * max(alpha, 1.0f) : bound;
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
    FOR_EACH(k, 0, whole_quads(MODEL.nv)) GRADIENT(k) = 0.0f;  // products with G^-1 read whole quads
    FOR_EACH(k, 0, MODEL.nv) QACC(k) = QACC_SMOOTH(k);
    end_phase();
    sort_contact_lists();
    make_contact_jacobians(contacts);
}

// Finds QACC, and each row's force. Returns false if some island's solver gave up.
FN bool solve_newton(int contacts) {
    make_soft_constraints(contacts);
    int islands = find_islands(contacts);
    bool converged = true;
    FOR_RANGE(i, 0, islands) converged = solve_island(island_at(i)) && converged;
    if (MODEL.constraints.noslip_iterations > 0) solve_noslip(islands);
    return converged;
}

#endif
