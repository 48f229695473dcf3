// Newton's method as in newton.h, on the matrices of dense_matrices.h. Each lane keeps its coordinate and its contact
// in registers, so an iteration takes a GPU far less time. That matters most in the world with the most iterations, for
// which a whole launch waits.
#ifndef TRINE_PHYSICS_NEWTON_DENSE_NEWTON_H
#define TRINE_PHYSICS_NEWTON_DENSE_NEWTON_H

#include "physics/newton/convergence.h"
#include "physics/newton/dense_matrices.h"
#include "physics/step/arena.h"

// One lane's part of the iterate, of the search direction, and of the forces at the step that was last tried. The rows'
// constants are loaded again for each line search, since the Hessian needs their registers.
struct DenseIterate {
    float qacc, imbalance;  // the latter is M qacc - qfrc_smooth
    vec3 coordinate_residual;
    Spatial contact_residual;
    DenseProducts search;
    ScalarResponse response;
    ContactResponse contact;
};

// At qacc = 0.
FN DenseIterate first_iterate(DenseIsland island) {
    DenseIterate x = {0.0f,
                      has_dof(island) ? -QFRC_SMOOTH(island.coordinate) : 0.0f,
                      load_scalar_rows(island.coordinate).residual,
                      zero_spatial(),
                      {0.0f, 0.0f, zero_spatial()},
                      {vec3(0.0f), 0.0f, 0.0f},
                      no_response()};
    if (island.contacts > 0) x.contact_residual = SOFT_ROWS(island.contact, residual);
    return x;
}

// A lane that has no coordinate, or is not the first of a contact, gets rows without mass.
FN ScalarRows own_scalar_rows(DenseIsland island, vec3 residual) {
    ScalarRows rows = load_scalar_rows(island.coordinate);
    rows.residual = residual;
    if (!has_coordinate(island)) rows.mass = vec3(0.0f);
    return rows;
}

FN Cone own_cone(DenseIsland island) {
    Cone cone = {zero_spatial(), 0.0f, 1.0f};
    if (island.contacts > 0) cone = cone_of(island.contact);
    if (!island.share.is_first) cone.mass = 0.0f;
    return cone;
}

FN LinePoint try_step(DenseIsland island, REF(DenseIterate) x, ScalarRows rows, Cone cone, float alpha) {
    LinePoint point = {0.0f, 0.0f, 0.0f};
    x.response = scalar_response(rows, alpha * x.search.rate);
    add_coordinate_part(point, x.response, x.search.rate, x.search.inertia, x.imbalance, alpha);
    x.contact = no_response();
    if (island.contacts == 0) return point;
    x.contact = contact_response(cone, add_scaled(x.contact_residual, alpha, x.search.contact_rate));
    add_contact_part(point, x.contact, x.search.contact_rate);
    return point;
}

FN float choose_start(DenseIsland island, REF(DenseIterate) x) {
    ScalarRows rows = own_scalar_rows(island, x.coordinate_residual);
    Cone cone = own_cone(island);
    float cold_cost = 0.0f;
    NO_UNROLL for (int start = first_start();; start += ROLLED(1)) {
        if (start_has_new_direction(start))
            x.search = multiply_densely(island, start_direction(start, has_dof(island) ? island.coordinate : 0));
        float alpha = start_alpha(start), row_cost = try_step(island, x, rows, cone, alpha).row_cost;
        float cost = warp_sum(row_cost + alpha * x.search.rate * (0.5f * alpha * x.search.inertia + x.imbalance));
        if (takes_start(start, cost, cold_cost)) return alpha;
        cold_cost = cost;
    }
}

FN LineMinimum search_line(DenseIsland island, REF(DenseIterate) x, float first_slope, float negligible) {
    ScalarRows rows = own_scalar_rows(island, x.coordinate_residual);
    Cone cone = own_cone(island);
    NO_UNROLL for (LineSearch search = begin_line_search(first_slope, negligible);;) {
        LineMinimum trial = trial_of(search);
        LinePoint point = try_step(island, x, rows, cone, trial.alpha);
        float slope = warp_sum(point.slope), curvature = warp_sum(point.curvature);
        if (ends_search(search, slope, curvature)) return trial;
    }
}

// Returns the rounding error of the contacts' cost.
FN float move_along_search(REF(DenseIterate) x, float alpha) {
    x.qacc += alpha * x.search.rate;
    x.imbalance += alpha * x.search.inertia;
    x.coordinate_residual += vec3(alpha * x.search.rate);
    x.contact_residual = add_scaled(x.contact_residual, alpha, x.search.contact_rate);
    return warp_sum(contact_cost_rounding(x.contact.hessian.diagonal.linear.x, x.contact_residual));
}

FN int iterate_densely(DenseIsland island, REF(DenseIterate) x) {
    LineMinimum step = {choose_start(island, x), true};
    DofStart dof = {0.0f, 0.0f, 0.0f};
    if (has_dof(island)) dof = start_dof(island.coordinate, step.alpha * x.search.rate * x.search.inertia);
    x.qacc = dof.qacc;
    Convergence c = {warp_sum(dof.least_decrease), UNBOUNDED, 0.0f, 0.0f};
    NO_UNROLL for (int iteration = 0;; ++iteration) {
        c.rounding = move_along_search(x, step.alpha);
        if (judge_step(c, step, iteration) != GOES_ON) return judge_step(c, step, iteration);
        float gradient = x.imbalance - dense_constraint_force(island, sum_of(x.response.forces), x.contact.force);
        c.estimate = warp_sum(0.5f * dof.inverse_inertia * gradient * gradient);
        if (judge_gradient(c) != GOES_ON || iteration >= MODEL.constraints.iterations) return judge_gradient(c);

        float p = solve_dense_hessian(island, x.response.curvature, own_cone(island), x.contact.hessian, -gradient);
        float slope = warp_sum(has_dof(island) ? gradient * p : 0.0f);
        x.search = multiply_densely(island, p);
        step = search_line(island, x, slope, negligible_along_line(c));
        note_step(c, slope, step);
    }
}

// As solve_island.
FN bool solve_dense_island(Island members) {
    DenseIsland island = make_dense_island(members);
    DenseIterate x = first_iterate(island);
    int verdict = iterate_densely(island, x);
    if (has_dof(island)) QACC(island.coordinate) = x.qacc;
    if (has_coordinate(island)) store_scalar_forces(island.coordinate, x.response.forces, x.response.curvature);
    if (island.share.is_first) STORE_SOFT_ROWS(island.contact, force, x.contact.force);
    end_phase();
    return verdict != GIVES_UP;
}

#endif
