// Complex numbers, as the x and y of a vec2.
#ifndef TRINE_PARTICLES_GYRO_KERNELS_COMPLEX_H
#define TRINE_PARTICLES_GYRO_KERNELS_COMPLEX_H

#include "compute/dialect/types.h"

FN vec2 times(vec2 a, vec2 b) { return vec2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }

// exp(2 pi i turns), to 1e-6, from the series of the half angle. Vulkan promises its own sine only to 5e-4, and the C
// library's does not vectorise.
FN vec2 phasor(float turns) {
    float a = 3.141592654f * (turns - floor(turns + 0.5f)), s = a * a;
    float sine_tail = -1.0f / 5040.0f + s * (1.0f / 362880.0f - s * (1.0f / 39916800.0f));
    float cosine_tail = -1.0f / 720.0f + s * (1.0f / 40320.0f - s * (1.0f / 3628800.0f - s * (1.0f / 479001600.0f)));
    vec2 root = vec2(1.0f + s * (-0.5f + s * (1.0f / 24.0f + s * cosine_tail)),
                     a + a * s * (-1.0f / 6.0f + s * (1.0f / 120.0f + s * sine_tail)));
    return times(root, root);
}

#endif
