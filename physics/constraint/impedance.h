// MuJoCo's impedance curve, from solimp, and the softness that it gives a row.
#ifndef TRINE_PHYSICS_CONSTRAINT_IMPEDANCE_H
#define TRINE_PHYSICS_CONSTRAINT_IMPEDANCE_H

#include "physics/step/arena.h"

// MuJoCo's solimp curve r(depth): two power laws that meet at the midpoint m. With x = min(1, depth / width),
//     r = dmin + (dmax - dmin) (x < m ? m (x / m)^power : 1 - (1 - m) ((1 - x) / (1 - m))^power)
FN float impedance(SolParams sol_params, float depth) {
    float x = min(1.0f, depth * sol_params.inverse_width);
    bool lower = x < sol_params.midpoint;
    float span = lower ? sol_params.midpoint : 1.0f - sol_params.midpoint;
    float ratio = max((lower ? x : 1.0f - x) / span, TINY);
    float rise = span * (sol_params.power == 2.0f ? ratio * ratio : pow(ratio, sol_params.power));
    return sol_params.dmin + (lower ? rise : 1.0f - rise) * (sol_params.dmax - sol_params.dmin);
}

// MuJoCo's efc_D, the inverse of the regulariser R = (1 - r) w / r, for the impedance r and the inverse weight w.
//
// w is that of the model's initial pose, where it may be zero, as for a tendon of no length. float32 cannot resolve so
// stiff a row against the inertia, so R is kept above a fraction of an estimate of the row's present J M^-1 J'.
FN float constraint_mass(float r, float inverse_weight, float estimate) {
    const float least_fraction = 1e-6f, least_regulariser = 1e-15f;
    return 1.0f / max((1.0f - r) * inverse_weight / r, max(least_fraction * estimate, least_regulariser));
}

#endif
