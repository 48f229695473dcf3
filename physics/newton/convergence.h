// Where Newton's method starts, and when it stops.
//
// The Hessian is at least M, so the cost is within g' M^-1 g / 2 of its minimum, for the gradient g. That bound is
// estimated from the diagonal of M^-1. An island has converged when the estimate, or the decrease that the last
// direction promised, is under the model's tolerance times the trace of the island's M, or is lost in rounding.
#ifndef TRINE_PHYSICS_NEWTON_CONVERGENCE_H
#define TRINE_PHYSICS_NEWTON_CONVERGENCE_H

#include "physics/dynamics/acceleration.h"
#include "physics/dynamics/integrate.h"
#include "physics/newton/line_search.h"
#include "physics/step/arena.h"

CONST int ITERATIONS_TO_CONVERGE = 10;  // with fewer, the result depends on the start
// The least decrease that float32 can tell, as a fraction of the accelerations' squared norm in M.
CONST float COST_ROUNDING = 1e-13f;
CONST float STALL_MARGIN = 1e4f;  // large forces that cancel may raise that least decrease by this factor

// MuJoCo starts from the cheaper of the last step's qacc and qacc_smooth. A solver that converges may start anywhere,
// and the former mostly wins. So then the alternative is qacc = 0, which spares a factorisation of M.
FN bool starts_as_mujoco() {
    return MODEL.constraints.warmstart == 0 || MODEL.constraints.iterations < ITERATIONS_TO_CONVERGE;
}

// The candidates for the start are tried as steps alpha p from qacc = 0, in this order.
CONST int COLD_START = 0, WARM_START = 1, COLD_START_AGAIN = 2;

FN int first_start() { return MODEL.constraints.warmstart != 0 ? COLD_START : COLD_START_AGAIN; }
FN bool start_has_new_direction(int start) { return starts_as_mujoco() || start == COLD_START; }
FN bool starts_along_qacc_smooth(int start) { return starts_as_mujoco() && start != WARM_START; }
FN float start_alpha(int start) { return float(starts_as_mujoco() || start == WARM_START); }

FN float start_direction(int start, int k) {
    if (starts_along_qacc_smooth(start)) return QACC_SMOOTH(k);
    return is_finite_speed(QACC_WARMSTART(k)) ? QACC_WARMSTART(k) : 0.0f;
}

FN bool takes_start(int start, float cost, float cold_cost) {
    return start == COLD_START_AGAIN || (start == WARM_START && cost <= cold_cost);
}

// What a dof has at qacc = 0.
struct DofStart {
    float qacc;             // NaN if its force is not finite, so that the world is seen to diverge
    float inverse_inertia;  // an estimate of M^-1[k][k]
    float least_decrease;   // its part of the island's
};

// `start_norm` is the dof's part of a' M a, for the start a.
FN DofStart start_dof(int k, float start_norm) {
    float inertia = INERTIA(MODEL.dofs.at[k].column), smooth_norm = QFRC_SMOOTH(k) / inertia * QFRC_SMOOTH(k);
    DofStart dof = {is_smaller(smooth_norm, UNBOUNDED) ? 0.0f : not_a_number(), max(INVERSE_WEIGHT(k), 1.0f / inertia),
                    FIELD(tolerance, 0) * inertia + COST_ROUNDING * (start_norm + smooth_norm)};
    return dof;
}

// The rounding error of a contact's cost. If it slides fast, its normal force is a small difference of large residuals.
FN float contact_cost_rounding(float normal_curvature, Spatial residual) {
    return COST_ROUNDING * normal_curvature * residual.linear.x * residual.linear.x;
}

struct Convergence {
    float least_decrease;  // below which the island has converged
    float decrease;        // that the last direction promised
    float rounding;        // of the contacts' costs
    float estimate;        // of g' M^-1 g / 2
};

CONST int GOES_ON = 0, HAS_CONVERGED = 1, GIVES_UP = 2;

// The verdicts once `rounding` is known after a step, and then once `estimate` is.
FN int judge_step(Convergence c, LineMinimum step, int iteration) {
    float negligible = c.least_decrease + c.rounding;
    if (!is_smaller(c.rounding, UNBOUNDED)) return GIVES_UP;
    if (!(c.decrease > (step.is_found ? negligible : STALL_MARGIN * negligible))) return HAS_CONVERGED;
    return step.alpha == 0.0f && iteration > 0 ? GIVES_UP : GOES_ON;
}

FN int judge_gradient(Convergence c) {
    if (!is_smaller(c.estimate, UNBOUNDED)) return GIVES_UP;
    return c.estimate > c.least_decrease + c.rounding ? GOES_ON : HAS_CONVERGED;
}

FN float negligible_along_line(Convergence c) { return LINE_TOLERANCE * c.least_decrease + c.rounding; }

// The decrease is Newton's prediction for a full step, so that a short step is not taken for convergence.
FN void note_step(REF(Convergence) c, float slope, LineMinimum step) {
    c.decrease = slope < 0.0f ? -0.5f * slope * max(step.alpha, 1.0f) : c.estimate;
    c.least_decrease = max(c.least_decrease, COST_ROUNDING * c.decrease);
}

#endif
