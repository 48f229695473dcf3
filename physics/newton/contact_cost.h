// The cost of one contact in the mode `mujoco`, with its force (minus the gradient) and its Hessian.
//
// The residual r = J qacc - aref has a normal row r0, and friction rows rj with coefficients mu_j. D is the constraint
// mass. A pyramidal cone has two edges for each friction row, and each edge is a unilateral row:
//
//     cost = sum over edges of D min(r0 +- mu_j rj, 0)^2 / 2
//
// An elliptic cone has the regularised coefficient mu. With N = mu r0, uj = mu_j rj and T = |u|:
//
//     cost = 0                                         if N >= mu T          (separating)
//            D (N^2 + T^2) / (2 mu^2)                  if mu N + T <= 0      (sticking)
//            D (N - mu T)^2 / (2 mu^2 (1 + mu^2))      otherwise             (sliding)
//
// In each case the Hessian is a bordered diagonal matrix plus one of rank one. With the border b, which has no normal
// component, and the normal's unit vector n:  W = diag(diagonal) + n b' + b n' + coupling b b'
#ifndef TRINE_PHYSICS_NEWTON_CONTACT_COST_H
#define TRINE_PHYSICS_NEWTON_CONTACT_COST_H

#include "physics/step/arena.h"

struct Cone {
    Spatial friction;  // mu_j; zero for the normal row, and for rows beyond the contact's condim
    float mass;        // D
    float mu;          // of an elliptic cone, or of a contact without friction; zero for a pyramid
};

FN Cone cone_of(int c) {
    vec4 linear = SOFT(c).friction[0], angular = SOFT(c).friction[1];
    Cone cone = {spatial(vec3(angular), vec3(linear)), linear.w, angular.w};
    return cone;
}

struct ContactHessian {
    Spatial diagonal, border;
    float coupling;
};

FN Spatial hessian_times(ContactHessian w, Spatial x) {
    float along_border = dot(w.border.linear, x.linear);
    if (MODEL.has_torques != 0) along_border += dot(w.border.angular, x.angular);
    float weight = x.linear.x + w.coupling * along_border;
    Spatial product = spatial(vec3(0.0f), w.diagonal.linear * x.linear + weight * w.border.linear);
    product.linear.x += along_border;
    if (MODEL.has_torques != 0) product.angular = w.diagonal.angular * x.angular + weight * w.border.angular;
    return product;
}

FN void store_contact_hessian(int c, ContactHessian w) {
    STORE_SOFT_ROWS(c, diagonal, w.diagonal);
    SOFT(c).border[0] = vec4(w.border.linear, w.coupling);
    SOFT(c).border[1] = vec4(w.border.angular, 0.0f);
}

// It is zero if the contact separates.
FN bool is_zero(ContactHessian w) { return !(w.diagonal.linear.x > 0.0f); }

FN ContactHessian contact_hessian(int c) {
    ContactHessian w = {SOFT_ROWS(c, diagonal), SOFT_ROWS(c, border), SOFT(c).border[0].w};
    return w;
}

// A matrix R for which R' R = W:  R = diag(diagonal) + column row'
struct HessianRoot {
    Spatial diagonal, column, row;
};

FN Spatial root_times(HessianRoot root, Spatial x) {
    return add_scaled(times(root.diagonal, x), spatial_dot(root.row, x), root.column);
}

FN vec3 square_roots(vec3 v) { return vec3(sqrt(v.x), sqrt(v.y), sqrt(v.z)); }

// Elementwise; and zero where both are.
FN Spatial divided(Spatial a, Spatial b) {
    vec3 angular = max(b.angular, vec3(TINY)), linear = max(b.linear, vec3(TINY));
    return times(a, spatial(vec3(1.0f / angular.x, 1.0f / angular.y, 1.0f / angular.z),
                            vec3(1.0f / linear.x, 1.0f / linear.y, 1.0f / linear.z)));
}

// For a pyramid, R is the Cholesky factor with the normal row last. For a contact that slides in an elliptic cone, R's
// first row is the gradient of N - mu T, and the others project u across the direction of sliding.
FN HessianRoot square_root(Cone cone, ContactHessian w) {
    HessianRoot root = {spatial(square_roots(w.diagonal.angular), square_roots(w.diagonal.linear)), zero_spatial(),
                        spatial(vec3(0.0f), unit_axis(0))};
    if (cone.mu == 0.0f) {
        root.column = divided(w.border, root.diagonal);
        root.diagonal.linear.x = sqrt(max(w.diagonal.linear.x - spatial_dot(root.column, root.column), 0.0f));
        return root;
    }
    root.row = scaled(1.0f / max(w.diagonal.linear.x, TINY), w.border);
    root.column = scaled(-1.0f, divided(times(root.diagonal, root.row), times(cone.friction, cone.friction)));
    root.column.linear.x = root.diagonal.linear.x;
    return root;
}

struct ContactResponse {
    Spatial force;
    ContactHessian hessian;
    float cost;
};

FN ContactResponse no_response() {
    ContactResponse response = {zero_spatial(), {zero_spatial(), zero_spatial(), 0.0f}, 0.0f};
    return response;
}

// The pairs of a pyramid's edges along three friction rows.
struct Edges {
    vec3 load;                     // the sum of each pair's forces
    vec3 force, diagonal, border;  // of the friction rows
    float normal_diagonal;
};

FN Edges pyramid_edges(float mass, vec3 friction, float normal_residual, vec3 residual) {
    vec3 masses = mass * where_positive(friction);
    vec3 plus = masses * max(-vec3(normal_residual) - friction * residual, vec3(0.0f));
    vec3 minus = masses * max(-vec3(normal_residual) + friction * residual, vec3(0.0f));
    vec3 plus_curvature = mass * where_positive(plus), minus_curvature = mass * where_positive(minus);
    Edges edges = {plus + minus, friction * (plus - minus), friction * friction * (plus_curvature + minus_curvature),
                   friction * (plus_curvature - minus_curvature), sum_of(plus_curvature + minus_curvature)};
    return edges;
}

FN ContactResponse pyramidal_response(Cone cone, Spatial residual) {
    ContactResponse response = no_response();
    Edges edges = pyramid_edges(cone.mass, cone.friction.linear, residual.linear.x, residual.linear);
    response.force.linear = vec3(sum_of(edges.load), edges.force.y, edges.force.z);
    response.hessian.diagonal.linear = vec3(edges.normal_diagonal, edges.diagonal.y, edges.diagonal.z);
    response.hessian.border.linear = edges.border;
    if (MODEL.has_torques == 0) return response;

    edges = pyramid_edges(cone.mass, cone.friction.angular, residual.linear.x, residual.angular);
    response.force.linear.x += sum_of(edges.load);
    response.force.angular = edges.force;
    response.hessian.diagonal.linear.x += edges.normal_diagonal;
    response.hessian.diagonal.angular = edges.diagonal;
    response.hessian.border.angular = edges.border;
    return response;
}

FN ContactResponse elliptic_response(Cone cone, Spatial residual) {
    ContactResponse response = no_response();
    Spatial u = times(cone.friction, residual), squares = times(cone.friction, cone.friction);
    float mu = cone.mu, n = mu * residual.linear.x, t = sqrt(spatial_dot(u, u));
    if (n >= mu * t || cone.mass == 0.0f) return response;

    if (mu * n + t <= 0.0f) {
        response.hessian.diagonal = scaled(cone.mass / (mu * mu), squares);
        response.hessian.diagonal.linear.x = cone.mass;
        response.force = scaled(-1.0f, times(response.hessian.diagonal, residual));
        return response;
    }
    // The normal force is mass (T - r0), and friction opposes the direction u / T.
    float mass = cone.mass / (1.0f + mu * mu), slip = 1.0f - residual.linear.x / t;
    Spatial direction = scaled(1.0f / t, times(cone.friction, u));
    response.force = scaled(-mass * (t - residual.linear.x), direction);
    response.force.linear.x = mass * (t - residual.linear.x);
    response.hessian.diagonal = scaled(mass * slip, squares);
    response.hessian.diagonal.linear.x = mass;
    response.hessian.border = scaled(-mass, direction);
    response.hessian.coupling = (1.0f - slip) / mass;
    return response;
}

FN ContactResponse contact_response(Cone cone, Spatial residual) {
    ContactResponse response = cone.mu == 0.0f ? pyramidal_response(cone, residual) : elliptic_response(cone, residual);
    response.cost = -0.5f * spatial_dot(response.force, residual);  // the cost is homogeneous, of degree two
    return response;
}

#endif
