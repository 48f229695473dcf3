// How the anchored solver turns solref and solimp into a row's bias and compliance.
//
// With the timestep h, N sweeps, the violation phi, the impedance r, solref's stiffness K and damping B, and the row's
// inverse weight w and mass split A:
//
//     kappa = r K / B                  the rate at which the violation decays, 1/s
//     R = (1 - r) w / (r h B)          the compliance (regulariser), but at least A e / (1 - e)
//     e = min(0.9, 8 h kappa / (N (N + 7)))
//
// N sweeps cannot converge on a row that is stiffer than that least compliance. Above it, the penetration at rest is
// MuJoCo's.
#ifndef TRINE_PHYSICS_SOLVERS_ANCHORED_SOFTNESS_H
#define TRINE_PHYSICS_SOLVERS_ANCHORED_SOFTNESS_H

#include "physics/collision/speculative.h"
#include "physics/constraint/impedance.h"
#include "physics/step/arena.h"

CONST float MAX_ERROR_REDUCTION = 0.9f;

struct RowTerms {
    float bias;        // (J qvel + kappa phi) / h
    float compliance;  // R; zero for an impact
};

// For an equality's row. `depth` is the argument of the impedance: the norm of the whole equality's error.
FN RowTerms bilateral_row(SolParams sol_params, float violation, float depth, float velocity, float inverse_weight,
                          float split) {
    float h = MODEL.timestep;
    float r = impedance(sol_params, depth);
    float rate = sol_params.recovery_rate * r;
    float e = min(MAX_ERROR_REDUCTION, 8.0f * h * rate / float(args.solver.sweeps * (args.solver.sweeps + 7)));
    RowTerms terms = {(velocity + rate * violation) / h,
                      max((1.0f - r) / r * inverse_weight * sol_params.damping_compliance, split * e / (1.0f - e))};
    return terms;
}

// For a contact's normal or a limit. A fast impact of a bouncy row gets Newton's restitution. Across a gap the row is
// speculative: it pushes only if the gap would close within the step.
FN RowTerms unilateral_row(SolParams sol_params, float violation, float velocity, float inverse_weight, float split) {
    float h = MODEL.timestep;
    if (sol_params.restitution > 0.0f && is_impact(velocity)) {
        RowTerms impact = {(1.0f + sol_params.restitution) * velocity / h, 0.0f};
        return impact;
    }
    float overlap = min(violation, 0.0f);
    return bilateral_row(sol_params, overlap, -overlap, velocity + (violation - overlap) / h, inverse_weight, split);
}

#endif
