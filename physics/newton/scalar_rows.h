// The rows of scalar coordinates in the mode `mujoco`: friction loss, a lower limit or an equality, and an upper limit.
//
// All three have the coordinate's own Jacobian, and differ only in the bounds on their force. With the residual
// r = J qacc - aref and the constraint mass D = 1 / R:
//
//     f = clamp(-D r, low, high)        cost = -f r - f^2 / (2 D)        curvature = D within the bounds, else 0
#ifndef TRINE_PHYSICS_NEWTON_SCALAR_ROWS_H
#define TRINE_PHYSICS_NEWTON_SCALAR_ROWS_H

#include "physics/constraint/coordinate_rows.h"
#include "physics/constraint/impedance.h"
#include "physics/coordinates/derived.h"
#include "physics/step/arena.h"

#define COORDINATE_CURVATURE(i) ARENA(args.arena.coordinate_curvatures + (i))

// Each vector has the three rows, in that order.
struct ScalarRows {
    vec3 residual;
    float friction_loss;
    vec3 mass;        // D; zero for a row that is absent
    float min_force;  // of the second row
};

FN ScalarRows load_scalar_rows(int i) {
    vec4 a = load4(args.arena.coordinate_rows + 8 * i), b = load4(args.arena.coordinate_rows + 8 * i + 4);
    ScalarRows rows = {vec3(a), a.w, vec3(b), b.w};
    return rows;
}

FN void store_scalar_rows(int i, ScalarRows rows) {
    store4(args.arena.coordinate_rows + 8 * i, vec4(rows.residual, rows.friction_loss));
    store4(args.arena.coordinate_rows + 8 * i + 4, vec4(rows.mass, rows.min_force));
}

FN void add_to_scalar_residuals(int i, float change) {
    int at = args.arena.coordinate_rows + 8 * i;
    store4(at, load4(at) + vec4(vec3(change), 0.0f));
}

FN bool has_any(ScalarRows rows) { return sum_of(rows.mass) > 0.0f; }
FN bool has_scalar_rows(int i) { return has_any(load_scalar_rows(i)); }

struct ScalarResponse {
    vec3 forces;
    float curvature, cost;
};

// The response of a coordinate's rows, once its acceleration has grown by `change`.
FN ScalarResponse scalar_response(ScalarRows rows, float change) {
    ScalarResponse none = {vec3(0.0f), 0.0f, 0.0f};
    if (!has_any(rows)) return none;
    vec3 residual = rows.residual + vec3(change), unbounded = -rows.mass * residual;
    vec3 low = vec3(-rows.friction_loss, rows.min_force, -UNBOUNDED), high = vec3(rows.friction_loss, UNBOUNDED, 0.0f);
    vec3 forces = clamp(unbounded, low, high);
    vec3 within = where_positive(min(unbounded - low, high - unbounded));
    // Only friction loss can have a force that is neither zero nor -D r.
    float saturation = (forces.x - unbounded.x) * (forces.x - unbounded.x) / max(rows.mass.x, TINY);
    float quadratic = dot(vec3(unbounded.x, forces.y, forces.z), residual);
    ScalarResponse response = {forces, dot(rows.mass, within), -0.5f * (quadratic + saturation)};
    return response;
}

// The second derivative of a connect's or a weld's error at qacc = 0, which MuJoCo subtracts from aref. The rotation's
// error is the vector part of conj(qb) qa. With the relative angular velocity w = wa - wb, its second derivative is
// that of
//     conj(qb) (dw/dt + (w wa - wb w) / 2) qa / 2
FN float bias_acceleration(DerivedCoordinate derived) {
    if (derived.kind != DERIVED_CONNECT_OR_WELD) return 0.0f;
    Frame first = FRAME(derived.a), second = FRAME(derived.b);
    Pose a = frame_pose(first), b = frame_pose(second);
    Spatial relative =
        add_scaled(point_bias_acceleration(first.body, a.pos), -1.0f, point_bias_acceleration(second.body, b.pos));
    vec3 wa = velocity_at(first.body, a.pos).angular, wb = velocity_at(second.body, b.pos).angular;
    vec4 turn = vec4(relative.angular + cross(wa, wb), -0.5f * squared(wa - wb));
    vec3 rotation = 0.5f * vec3(multiply(multiply(conjugate(b.quat), turn), a.quat));
    return dot(derived.linear, relative.linear) + dot(derived.angular, rotation);
}

// An estimate of a derived coordinate's J M^-1 J', from the diagonal of M^-1 in the initial pose.
FN float estimate_inverse_inertia(int i) {
    if (is_dof(i)) return 0.0f;
    int first = DERIVED(i - MODEL.nv).first_nonzero;
    float sum = 0.0f;
    FOR_RANGE(n, first, first + DERIVED(i - MODEL.nv).nonzero_count)
        sum += JACOBIAN(n) * JACOBIAN(n) * INVERSE_WEIGHT(MODEL.jacobian_entries.at[n].dof);
    return sum;
}

// The constraint mass D and the reference acceleration aref, for a row whose impedance is that of `depth`.
FN vec2 mass_and_reference(SolParams sol_params, float inverse_weight, float estimate, float violation, float depth,
                           float velocity) {
    float d = impedance(sol_params, depth);
    return vec2(constraint_mass(d, inverse_weight, estimate),
                -sol_params.damping * velocity - sol_params.stiffness * d * violation);
}

// The coordinate's rows at qacc = 0.
FN ScalarRows make_scalar_rows(int i) {
    Coordinate coordinate = COORDINATE(i);
    float velocity = velocity_of(i), position = length_of(i), estimate = estimate_inverse_inertia(i);
    float inverse_weight = INVERSE_WEIGHT(i);
    bool is_bilateral = is_active_equality(coordinate);
    float below = is_bilateral ? position : position - coordinate.low - coordinate.overlap;
    float above = coordinate.high - coordinate.overlap - position;

    vec2 friction = vec2(0.0f, 0.0f), lower = friction, upper = friction;
    if (coordinate.friction_loss > 0.0f) {
        friction = vec2(constraint_mass(coordinate.friction_impedance, inverse_weight, estimate),
                        -coordinate.sol_params.friction_damping * velocity);
    }
    if (is_bilateral || below < 0.0f) {
        float depth = is_bilateral ? equality_error_norm(coordinate) : -below;
        lower = mass_and_reference(coordinate.sol_params, inverse_weight, estimate, below, depth, velocity);
    }
    if (is_bilateral) lower.y -= bias_acceleration(DERIVED(i - MODEL.nv));
    if (above < 0.0f)
        upper = mass_and_reference(coordinate.sol_params, inverse_weight, estimate, -above, -above, velocity);

    ScalarRows rows = {-vec3(friction.y, lower.y, upper.y), coordinate.friction_loss,
                       vec3(friction.x, lower.x, upper.x), is_bilateral ? -UNBOUNDED : 0.0f};
    return rows;
}

FN void store_scalar_forces(int i, vec3 forces, float curvature) {
    FRICTION_LOSS_FORCE(i) = forces.x;
    LIMIT_FORCE(i) = forces.y + forces.z;
    COORDINATE_FORCE(i) = sum_of(forces);
    COORDINATE_CURVATURE(i) = curvature;
}

#endif
