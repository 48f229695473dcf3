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

// For a coordinate with its elements of J p, M p and M qacc - qfrc_smooth. The last two are zero unless it is a dof.
FN void add_coordinate_part(REF(LinePoint) point, ScalarResponse response, float rate, float inertial, float imbalance,
                            float alpha) {
    point.row_cost += response.cost;
    point.slope += rate * (imbalance + alpha * inertial - sum_of(response.forces));
    point.curvature += rate * (inertial + response.curvature * rate);
}

FN void add_contact_part(REF(LinePoint) point, ContactResponse response, Spatial rate) {
    point.row_cost += response.cost;
    point.slope -= spatial_dot(rate, response.force);
    point.curvature += spatial_dot(rate, hessian_times(response.hessian, rate));
}

// Stores the rows' forces and curvatures at qacc + alpha p. It is part of a phase.
FN LinePoint try_step(Island island, float alpha) {
    LinePoint point = {0.0f, 0.0f, 0.0f};
    FOR_EACH(m, island.first, island.end_of_coordinates) {
        int i = MEMBER(m);
        float rate = SEARCH(i);
        ScalarResponse response = scalar_response(load_scalar_rows(i), alpha * rate);
        store_scalar_forces(i, response.forces, response.curvature);
        float inertial = is_dof(i) ? INERTIA_SEARCH(i) : 0.0f, imbalance = is_dof(i) ? IMBALANCE(i) : 0.0f;
        add_coordinate_part(point, response, rate, inertial, imbalance, alpha);
    }
    FOR_EACH(m, island.end_of_coordinates, island.end) {
        int c = MEMBER(m);
        Spatial rate = SOFT_ROWS(c, rate);
        ContactResponse response = contact_response(cone_of(c), add_scaled(SOFT_ROWS(c, residual), alpha, rate));
        STORE_SOFT_ROWS(c, force, response.force);
        store_contact_hessian(c, response.hessian);
        add_contact_part(point, response, rate);
    }
    return point;
}

struct LineMinimum {
    float alpha;
    bool is_found;  // false if rounding hides the slope, or if p leads uphill
};

struct LineSearch {
    float first_slope;  // at zero
    float negligible;   // a decrease
    float low, high, alpha;
    int attempt;
};

FN LineSearch begin_line_search(float first_slope, float negligible) {
    LineSearch search = {first_slope, negligible, 0.0f, UNBOUNDED, 1.0f, first_slope < 0.0f ? 0 : MAX_LINE_STEPS};
    return search;
}

// The step to try next. The search's result is the last one that it tried.
FN LineMinimum trial_of(LineSearch s) {
    LineMinimum trial = {s.attempt < MAX_LINE_STEPS ? s.alpha : s.low, s.attempt < MAX_LINE_STEPS};
    return trial;
}

// Takes the derivatives at the trial. The search ends once the slope is level, or the decrease that is left negligible.
FN bool ends_search(REF(LineSearch) s, float slope, float curvature) {
    bool is_level = !(abs(slope) > -LINE_TOLERANCE * s.first_slope) || slope * slope < s.negligible * curvature;
    if (is_level || s.attempt >= MAX_LINE_STEPS) return true;

    s.low = slope < 0.0f ? s.alpha : s.low;
    s.high = slope < 0.0f ? s.high : s.alpha;
    // Steps that cross nearly all of the bracket would go back and forth, and hardly narrow it.
    float step = -slope / max(curvature, TINY);
    s.alpha = abs(step) < 0.9f * (s.high - s.low) ? s.alpha + step : 0.5f * (s.low + min(s.high, 4.0f * s.alpha));
    ++s.attempt;
    return false;
}

FN LineMinimum search_line(Island island, float first_slope, float negligible) {
    NO_UNROLL for (LineSearch search = begin_line_search(first_slope, negligible);;) {
        LineMinimum trial = trial_of(search);
        LinePoint point = try_step(island, trial.alpha);
        float slope = end_phase_sum(point.slope), curvature = team_sum(point.curvature);
        if (ends_search(search, slope, curvature)) return trial;
    }
}

#endif
