// Random numbers for collisions and ionisation. They depend only on a particle's id, and on a key for the seed, the
// process and the step. So neither the particles' order nor the number of ranks changes them.
#ifndef TRINE_PARTICLES_PIC_KERNELS_DRAWS_H
#define TRINE_PARTICLES_PIC_KERNELS_DRAWS_H

#include "compute/dialect/wide.h"
#include "compute/kernels/hash.h"

BEGIN_KERNEL_TYPES
struct DrawKey {
    uint low, high;
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
struct Draws {
    uint counter, high;
};

FN Draws draws_for(DrawKey key, uint id) {
    Draws draws = {multiply_xorshift_hash(id) + key.low, key.high};
    return draws;
}

FN uint draw_bits(REF(Draws) draws) {
    draws.counter += 0x9e3779b9u;
    return pcg_hash(pcg_hash(draws.counter) ^ draws.high);
}

// Above 0 and below 1. Small values keep all 32 bits, so rare events have the right chance.
FN float draw_uniform(REF(Draws) draws) { return min((float(draw_bits(draws)) + 0.5f) / 4294967296.0f, 0.99999994f); }

// -log(1 - x), for x from 0 to 1. The series keeps the precision of a small x.
FN float minus_log_complement(float x) {
    return x < 0.03f ? x * (1.0f + x * (0.5f + x * (1.0f / 3.0f + x * 0.25f))) : -log(1.0f - x);
}

// The waiting time of a Poisson process with a rate of 1.
FN float draw_exponential(REF(Draws) draws) { return minus_log_complement(draw_uniform(draws)); }

// Three independent standard normal numbers.
FN real3 draw_normals(REF(Draws) draws) {
    real x = real(to_standard_normal(draw_bits(draws)));
    real y = real(to_standard_normal(draw_bits(draws)));
    return real3(x, y, real(to_standard_normal(draw_bits(draws))));
}

FN real3 unit_vector(real3 v) { return inversesqrt(dot(v, v)) * v; }
FN real3 draw_direction(REF(Draws) draws) {
    return unit_vector(draw_normals(draws) + real3(real(1e-15), real(0), real(0)));
}
#endif
#endif
