// The line search: minimises the island's cost along the search direction p. The cost is convex, so this finds the root
// of its increasing derivative, by Newton's method, or by bisection where that would leave the bracket.
#ifndef TRINE_PHYSICS_NEWTON_LINE_SEARCH_H
#define TRINE_PHYSICS_NEWTON_LINE_SEARCH_H

#include "physics/newton/contact_cost.h"
#include "physics/newton/jacobian_products.h"
#include "physics/newton/scalar_rows.h"
#include "physics/step/arena.h"

#define IMBALANCE(k) ARENA(args.arena.imbalance + (k))

CONST int MAX_LINE_STEPS = 30;
CONST float LINE_TOLERANCE = 0.01f;  // of the slope at the start

// One lane's part of the rows' cost, and of the whole cost's first and second derivatives by alpha.
struct LinePoint {
    float row_cost, slope, curvature;
};

// Stores the rows' forces and curvatures at qacc + alpha p. It is part of a phase.
FN LinePoint try_step(Island island, float alpha) {
    LinePoint point = {0.0f, 0.0f, 0.0f};
    FOR_EACH(m, island.first, island.end_of_coordinates) {
        int i = MEMBER(m);
        float rate = SEARCH(i);
        ScalarResponse response = scalar_response(load_scalar_rows(i), alpha * rate);
        store_scalar_forces(i, response.forces, response.curvature);
        float inertial = is_dof(i) ? INERTIA_SEARCH(i) : 0.0f, imbalance = is_dof(i) ? IMBALANCE(i) : 0.0f;
        point.row_cost += response.cost;
        point.slope += rate * (imbalance + alpha * inertial - sum_of(response.forces));
        point.curvature += rate * (inertial + response.curvature * rate);
    }
    FOR_EACH(m, island.end_of_coordinates, island.end) {
        int c = MEMBER(m);
        Spatial rate = SOFT_ROWS(c, rate);
        ContactResponse response = contact_response(cone_of(c), add_scaled(SOFT_ROWS(c, residual), alpha, rate));
        STORE_SOFT_ROWS(c, force, response.force);
        store_contact_hessian(c, response.hessian);
        point.row_cost += response.cost;
        point.slope -= spatial_dot(rate, response.force);
        point.curvature += spatial_dot(rate, hessian_times(response.hessian, rate));
    }
    return point;
}

struct LineMinimum {
    float alpha;
    bool is_found;  // false if rounding hides the slope, or if p leads uphill
};

// `first_slope` is that at zero. The search also ends once the decrease that is left along the line is `negligible`.
// The step that it returns is the last that it tried.
FN LineMinimum search_line(Island island, float first_slope, float negligible) {
    float low = 0.0f, high = UNBOUNDED, alpha = 1.0f;
    NO_UNROLL for (int attempt = first_slope < 0.0f ? 0 : MAX_LINE_STEPS;; ++attempt) {
        LineMinimum result = {attempt < MAX_LINE_STEPS ? alpha : low, attempt < MAX_LINE_STEPS};
        LinePoint point = try_step(island, result.alpha);
        float slope = end_phase_sum(point.slope), curvature = team_sum(point.curvature);
        bool is_level = !(abs(slope) > -LINE_TOLERANCE * first_slope) || slope * slope < negligible * curvature;
        if (is_level || !result.is_found) return result;

        low = slope < 0.0f ? alpha : low;
        high = slope < 0.0f ? high : alpha;
        // Steps that cross nearly all of the bracket would go back and forth, and hardly narrow it.
        float step = -slope / max(curvature, TINY);
        alpha = abs(step) < 0.9f * (high - low) ? alpha + step : 0.5f * (low + min(high, 4.0f * alpha));
    }
}

#endif
