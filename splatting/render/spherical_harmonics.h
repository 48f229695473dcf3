// View-dependent colour: the sum of Y_n(d) k_n over the real spherical harmonics (SH) Y_n, with the Condon-Shortley
// phase. The k_n are a splat's RGB coefficients, and the unit vector d points from the eye to the splat.
#ifndef TRINE_SPLATTING_RENDER_SPHERICAL_HARMONICS_H
#define TRINE_SPLATTING_RENDER_SPHERICAL_HARMONICS_H

#include "splatting/render/packed_splats.h"

#ifdef KERNEL_BODY
CONST int MAX_COEFFICIENTS = 16, MAX_SH_WORDS = 3 * MAX_COEFFICIENTS / 2, BLOCK_WORDS = HALVES_PER_BLOCK / 2;

FN float sh_basis(int n, vec3 d) {
    float xx = d.x * d.x, yy = d.y * d.y, zz = d.z * d.z;
    switch (n) {
        case 0: return SH_C0;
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

// The gradient of that polynomial. Its part along d is arbitrary.
FN vec3 sh_basis_gradient(int n, vec3 d) {
    float xx = d.x * d.x, yy = d.y * d.y, zz = d.z * d.z, xy = d.x * d.y, yz = d.y * d.z, xz = d.x * d.z;
    switch (n) {
        case 0: return vec3(0.0f);
        case 1: return vec3(0.0f, -0.48860251190f, 0.0f);
        case 2: return vec3(0.0f, 0.0f, 0.48860251190f);
        case 3: return vec3(-0.48860251190f, 0.0f, 0.0f);
        case 4: return 1.09254843059f * vec3(d.y, d.x, 0.0f);
        case 5: return -1.09254843059f * vec3(0.0f, d.z, d.y);
        case 6: return 0.31539156525f * vec3(-2.0f * d.x, -2.0f * d.y, 4.0f * d.z);
        case 7: return -1.09254843059f * vec3(d.z, 0.0f, d.x);
        case 8: return 0.54627421530f * vec3(2.0f * d.x, -2.0f * d.y, 0.0f);
        case 9: return -0.59004358993f * vec3(6.0f * xy, 3.0f * (xx - yy), 0.0f);
        case 10: return 2.89061144264f * vec3(yz, xz, xy);
        case 11: return -0.45704579946f * vec3(-2.0f * xy, 4.0f * zz - xx - 3.0f * yy, 8.0f * yz);
        case 12: return 0.37317633259f * vec3(-6.0f * xz, -6.0f * yz, 6.0f * zz - 3.0f * (xx + yy));
        case 13: return -0.45704579946f * vec3(4.0f * zz - 3.0f * xx - yy, -2.0f * xy, 8.0f * xz);
        case 14: return 1.44530572132f * vec3(2.0f * xz, -2.0f * yz, xx - yy);
        default: return -0.59004358993f * vec3(3.0f * (xx - yy), -6.0f * xy, 0.0f);
    }
}

uint sh_words[MAX_SH_WORDS];  // one splat's coefficients, two halves to a word

// Loads the coefficients up to `degree`. All loads are issued before any is used, so that they overlap.
FN void load_sh(PackedSplats arrays, int splat, int stored_degree, int degree) {
    ASSERT(degree >= 0 && degree <= stored_degree && sh_values(stored_degree) <= 2 * MAX_SH_WORDS);
    int first = splat * (sh_blocks(stored_degree) - 1);
    UNROLL for (int k = 0; k < MAX_SH_WORDS / BLOCK_WORDS; ++k) {
        uvec4 block = uvec4(0u, 0u, 0u, 0u);
        if (k == 0) block = arrays.sh_first.at[splat];
        if (k > 0 && k < sh_blocks(degree)) block = arrays.sh_rest.at[first + k - 1];
        sh_words[BLOCK_WORDS * k] = block.x;
        sh_words[BLOCK_WORDS * k + 1] = block.y;
        sh_words[BLOCK_WORDS * k + 2] = block.z;
        sh_words[BLOCK_WORDS * k + 3] = block.w;
    }
}

FN float half_at(int i) { return i % 2 == 0 ? unpack_halves(sh_words[i / 2]).x : unpack_halves(sh_words[i / 2]).y; }

// Returns `offset` plus the sum up to `degree`, for the coefficients that load_sh last loaded.
FN vec3 evaluate_sh(vec3 d, int degree, float offset) {
    vec3 sum = vec3(offset);
    UNROLL for (int n = 0; n < MAX_COEFFICIENTS; ++n) {
        if (n < (degree + 1) * (degree + 1))
            sum += sh_basis(n, d) * vec3(half_at(3 * n), half_at(3 * n + 1), half_at(3 * n + 2));
    }
    return sum;
}
#endif
#endif
