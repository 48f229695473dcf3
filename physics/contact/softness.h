// How a one-sided row yields. With the violation phi, the inverse weight w and the row's mass split A:
//
//     kappa = r K / B                  the rate at which the violation recovers
//     R = (1 - r) w / (r h B)          compliance, but at least A e / (1 - e)
//     e = min(0.9, 8 h kappa / (N (N + 7)))
//
// The floor on R is what N sweeps can converge on. Above it, the depth at rest is MuJoCo's.

CONST float FAST_APPROACH = 0.05f;  // m/s or rad/s
CONST float STIFFEST = 0.9f;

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

FN Response respond(Softness softness, float violation, float speed, float inverse_weight, float split) {
    float h = MODEL.timestep;
    if (softness.restitution > 0.0f && is_fast(speed)) {
        Response impact = {(1.0f + softness.restitution) * speed / h, 0.0f};
        return impact;
    }
    float r = impedance(softness, max(-violation, 0.0f));
    float rate = softness.rate * r;
    float e = min(STIFFEST, 8.0f * h * rate / float(MODEL.sweeps * (MODEL.sweeps + 7)));
    float compliance = max((1.0f - r) / r * inverse_weight * softness.give, split * e / (1.0f - e));

    // Across a gap, the row pushes only if the gap would close within this step.
    Response response = {(speed + (violation > 0.0f ? 1.0f / h : rate) * violation) / h, compliance};
    return response;
}
