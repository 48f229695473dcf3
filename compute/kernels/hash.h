// Counter-based random numbers for kernels: each is a hash of what it is for, such as a seed, a world and a step, so
// the order of work cannot change it. Stored runs resume with these exact values. compute/random.h has the host's.
#ifndef TRINE_COMPUTE_KERNELS_HASH_H
#define TRINE_COMPUTE_KERNELS_HASH_H

#include "compute/dialect/types.h"

BEGIN_KERNEL_TYPES

// One round of the PCG generator, with its RXS-M-XS output function (O'Neill 2014).
HOST_FN uint pcg_hash(uint x) {
    uint state = x * 747796405u + 2891336453u;
    uint word = ((state >> ((state >> 28u) + 4u)) ^ state) * 277803737u;
    return (word >> 22u) ^ word;
}

HOST_FN uint hash_combine(uint hash, int value) { return pcg_hash(hash + uint(value)); }

// Three rounds of multiply and xorshift. One product alone would map a lattice of inputs to stripes.
HOST_FN uint multiply_xorshift_hash(uint x) {
    uint bits = (x + 1u) * 0x9e3779b1u;
    bits = (bits ^ bits >> 15) * 0x85ebca77u;
    return (bits ^ bits >> 13) * 0xc2b2ae3du;
}

END_KERNEL_TYPES

#ifdef KERNEL_BODY
// Uniform in (-1, 1), and never zero.
FN float to_signed_unit(uint bits) {
    const float steps = 8388608.0f;  // 2^23
    return (2.0f * float(bits >> 9u) + 1.0f - steps) * (1.0f / steps);
}

// Standard normal, by the Box-Muller transform.
FN float to_standard_normal(uint bits) {
    const float pi = 3.14159265f;
    return sqrt(max(-2.0f * log(abs(to_signed_unit(bits))), 0.0f)) * cos(pi * to_signed_unit(pcg_hash(bits)));
}
#endif
#endif
