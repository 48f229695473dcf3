// The line search: minimises the island's cost along the search direction p. The cost is convex, so this finds the root
// of its increasing derivative, by Newton's method within a bracket.
#ifndef TRINE_PHYSICS_NEWTON_LINE_SEARCH_H
#define TRINE_PHYSICS_NEWTON_LINE_SEARCH_H

#include "physics/newton/contact_cost.h"
#include "physics/newton/jacobian_products.h"
#include "physics/newton/scalar_rows.h"
#include "physics/step/arena.h"

#define IMBALANCE(k) ARENA(args.arena.imbalance + (k))

CONST int MAX_LINE_STEPS = 30;
CONST float LINE_TOLERANCE = 0.01f;  // of the slope at the start

FN ContactResponse response_after(int c, float alpha) {
    return contact_response(cone_of(c), add_scaled(SOFT_ROWS(c, residual), alpha, SOFT_ROWS(c, rate)));
}

// The cost's first and second derivatives by alpha, at qacc + alpha p.
FN vec2 line_derivatives(Island island, float alpha) {
    float slope = 0.0f, curvature = 0.0f;
    FOR_EACH(m, island.first, island.end_of_coordinates) {
        int i = MEMBER(m);
        float rate = SEARCH(i);
        ScalarResponse response = scalar_response(i, alpha * rate);
        float inertial = is_dof(i) ? INERTIA_SEARCH(i) : 0.0f, imbalance = is_dof(i) ? IMBALANCE(i) : 0.0f;
        slope += rate * (imbalance + alpha * inertial - sum_of(response.forces));
        curvature += rate * (inertial + response.curvature * rate);
    }
    FOR_EACH(m, island.end_of_coordinates, island.end) {
        int c = MEMBER(m);
        Spatial rate = SOFT_ROWS(c, rate);
        ContactResponse response = response_after(c, alpha);
        slope -= spatial_dot(rate, response.force);
        curvature += spatial_dot(rate, hessian_times(response.hessian, rate));
    }
    return vec2(end_phase_sum(slope), end_phase_sum(curvature));
}

// Returns the step length, given the slope at zero, which is negative. It also stops once the decrease that
// is left along the line is well under `least_decrease`.
FN float search_line(Island island, float first_slope, float least_decrease) {
    float low = 0.0f, high = UNBOUNDED, alpha = 1.0f;
    FOR_RANGE(attempt, 0, MAX_LINE_STEPS) {
        vec2 derivatives = line_derivatives(island, alpha);
        if (!(abs(derivatives.x) > -LINE_TOLERANCE * first_slope)) return alpha;
        if (derivatives.x * derivatives.x < LINE_TOLERANCE * least_decrease * derivatives.y) return alpha;
        if (derivatives.x < 0.0f) {
            low = alpha;
        } else {
            high = alpha;
        }
        float next = alpha - derivatives.x / max(derivatives.y, TINY);
        alpha = next > low && next < high ? next : 0.5f * (low + min(high, 4.0f * alpha));
    }
    return low;
}

#endif
