// The sum of Y_n(d) k_n that gives a splat's colour from one side, over the real spherical harmonics Y_n with the
// Condon-Shortley phase. The unit vector d points from the eye to the splat.
#ifndef TRINE_SPLATTING_RENDER_HARMONICS_H
#define TRINE_SPLATTING_RENDER_HARMONICS_H

#include "splatting/render/stored.h"

#ifdef KERNEL_BODY
CONST int MOST_COEFFICIENTS = 16, MOST_WORDS = 3 * MOST_COEFFICIENTS / 2, BLOCK_WORDS = HALVES_PER_BLOCK / 2;

FN float harmonic(int n, vec3 d) {
    float xx = d.x * d.x, yy = d.y * d.y, zz = d.z * d.z;
    switch (n) {
        case 0: return FIRST_HARMONIC;
        case 1: return -0.48860251190f * d.y;
        case 2: return 0.48860251190f * d.z;
        case 3: return -0.48860251190f * d.x;
        case 4: return 1.09254843059f * d.x * d.y;
        case 5: return -1.09254843059f * d.y * d.z;
        case 6: return 0.31539156525f * (2.0f * zz - xx - yy);
        case 7: return -1.09254843059f * d.x * d.z;
        case 8: return 0.54627421530f * (xx - yy);
        case 9: return -0.59004358993f * d.y * (3.0f * xx - yy);
        case 10: return 2.89061144264f * d.x * d.y * d.z;
        case 11: return -0.45704579946f * d.y * (4.0f * zz - xx - yy);
        case 12: return 0.37317633259f * d.z * (2.0f * zz - 3.0f * xx - 3.0f * yy);
        case 13: return -0.45704579946f * d.x * (4.0f * zz - xx - yy);
        case 14: return 1.44530572132f * d.z * (xx - yy);
        default: return -0.59004358993f * d.x * (xx - 3.0f * yy);
    }
}

uint words[MOST_WORDS];  // of one splat's coefficients

// All loads begin before any is used.
FN void load_harmonics(StoredSplats stored, int splat, int stored_degree, int degree) {
    int first = splat * (harmonic_blocks(stored_degree) - 1);
    UNROLL for (int k = 0; k < MOST_WORDS / BLOCK_WORDS; ++k) {
        uvec4 block = uvec4(0u, 0u, 0u, 0u);
        if (k == 0) block = stored.bases.at[splat];
        if (k > 0 && k < harmonic_blocks(degree)) block = stored.harmonics.at[first + k - 1];
        words[BLOCK_WORDS * k] = block.x;
        words[BLOCK_WORDS * k + 1] = block.y;
        words[BLOCK_WORDS * k + 2] = block.z;
        words[BLOCK_WORDS * k + 3] = block.w;
    }
}

FN float half_at(int i) { return i % 2 == 0 ? unpack_halves(words[i / 2]).x : unpack_halves(words[i / 2]).y; }

FN vec3 sum_harmonics(vec3 d, int degree, float offset) {
    vec3 sum = vec3(offset);
    UNROLL for (int n = 0; n < MOST_COEFFICIENTS; ++n) {
        if (n < (degree + 1) * (degree + 1))
            sum += harmonic(n, d) * vec3(half_at(3 * n), half_at(3 * n + 1), half_at(3 * n + 2));
    }
    return sum;
}
#endif
#endif
