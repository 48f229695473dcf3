// Adam (Kingma and Ba 2015), on quads. With the moments m and v, both divided by their biases:
//
//   m += (1 - beta1) (g - m),    v += (1 - beta2) (g^2 - v),    x -= rate m / (sqrt(v) + epsilon).
#ifndef TRINE_SPLATTING_TRAINING_ADAM_H
#define TRINE_SPLATTING_TRAINING_ADAM_H

#include "compute/dialect/wide.h"

BEGIN_KERNEL_TYPES
struct AdamStep {
    float beta1, beta2, epsilon;
    float first_unbias, second_unbias;  // 1 / (1 - beta^t)
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
// Keeps a moment with no gradient from decaying to a denormal, which would slow a CPU.
CONST float MOMENT_FLOOR = 1e-36f;

// Updates the moments, and returns the change of x. The arrays make a quad one vector on the CPU.
FN vec4 adam_change(AdamStep adam, vec4 rates, vec4 g, REF(vec4) m, REF(vec4) v) {
    float gs[4] = {g.x, g.y, g.z, g.w}, ms[4] = {m.x, m.y, m.z, m.w}, vs[4] = {v.x, v.y, v.z, v.w};
    float steps[4] = {rates.x, rates.y, rates.z, rates.w};
    FOR_ROW(k, 4) {
        ms[k] = adam.beta1 * ms[k] + ((1.0f - adam.beta1) * gs[k] + MOMENT_FLOOR);
        vs[k] = adam.beta2 * vs[k] + ((1.0f - adam.beta2) * gs[k] * gs[k] + MOMENT_FLOOR);
        steps[k] *= -adam.first_unbias * ms[k] / (sqrt(adam.second_unbias * vs[k]) + adam.epsilon);
    }
    m = vec4(ms[0], ms[1], ms[2], ms[3]);
    v = vec4(vs[0], vs[1], vs[2], vs[3]);
    return vec4(steps[0], steps[1], steps[2], steps[3]);
}
#endif
#endif
