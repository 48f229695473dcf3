// How a row yields. With the violation phi, the inverse weight w and the row's mass split A:
//
//     kappa = r K / B                  the rate at which the violation recovers
//     R = (1 - r) w / (r h B)          compliance, but at least A e / (1 - e)
//     e = min(0.9, 8 h kappa / (N (N + 7)))
//
// The floor on R is what N sweeps can converge on. Above it, the depth at rest is MuJoCo's.
#ifndef TRINE_PHYSICS_CONTACT_SOFTNESS_H
#define TRINE_PHYSICS_CONTACT_SOFTNESS_H

CONST float FAST_APPROACH = 0.05f;  // m/s or rad/s
CONST float STIFFEST = 0.9f;

CONST float NULL_ROW = 1e-24f;  // the squared norm of a row that no dof moves, as planar models have

FN float inverse_norm(float squared_norm) { return squared_norm > NULL_ROW ? inversesqrt(squared_norm) : 0.0f; }
FN bool is_fast(float speed) { return speed < -FAST_APPROACH; }

// MuJoCo's solimp curve r(depth): two power laws that meet at the midpoint.
FN float impedance(Softness softness, float depth) {
    float x = min(1.0f, depth * softness.inverse_width);
    bool lower = x < softness.midpoint;
    float span = lower ? softness.midpoint : 1.0f - softness.midpoint;
    float ratio = max((lower ? x : 1.0f - x) / span, TINY);
    float rise = span * (softness.power == 2.0f ? ratio * ratio : pow(ratio, softness.power));
    return softness.shallow + (lower ? rise : 1.0f - rise) * (softness.deep - softness.shallow);
}

struct Response {
    float bias;        // (J v + kappa phi) / h
    float compliance;  // zero marks an impact
};

// A row that acts both ways. `depth` is the size of its violation, or of its whole equality's.
FN Response hold(Softness softness, float violation, float depth, float speed, float inverse_weight, float split) {
    float h = MODEL.timestep;
    float r = impedance(softness, depth);
    float rate = softness.rate * r;
    float e = min(STIFFEST, 8.0f * h * rate / float(args.solver.sweeps * (args.solver.sweeps + 7)));
    Response response = {(speed + rate * violation) / h,
                         max((1.0f - r) / r * inverse_weight * softness.give, split * e / (1.0f - e))};
    return response;
}

// A row that only pushes. Across a gap, it does so only if the gap would close within this step.
FN Response respond(Softness softness, float violation, float speed, float inverse_weight, float split) {
    float h = MODEL.timestep;
    if (softness.restitution > 0.0f && is_fast(speed)) {
        Response impact = {(1.0f + softness.restitution) * speed / h, 0.0f};
        return impact;
    }
    float overlap = min(violation, 0.0f);
    return hold(softness, overlap, -overlap, speed + (violation - overlap) / h, inverse_weight, split);
}

#endif
