// The leapfrog push of the batch, u(n - 1/2) -> u(n + 1/2) and then x(n + 1) = x(n) + dt u / gamma, and the particle
// boundary conditions.
#ifndef TRINE_PARTICLES_PIC_KERNELS_PUSH_H
#define TRINE_PARTICLES_PIC_KERNELS_PUSH_H

#include "particles/pic/kernels/gather.h"
#include "particles/pic/kernels/pushers.h"

// The longest move in a step, in cells. The current deposit's stencil allows less than one. The electrostatic solver
// deposits no current, so MAX_MOVE only keeps the cell's index within an int.
#ifdef FLOAT64
CONST real MAX_DEPOSITED_MOVE = real(1) - real(1) / real(1 << 25) / real(1 << 25);
#else
CONST real MAX_DEPOSITED_MOVE = real(1) - real(1) / real(1 << 21);
#endif
CONST real MAX_MOVE = real(1 << 20);

// Rounding to the nearest float32 would lose every kick that is under half of u's last place. Stochastic rounding
// keeps them on average. `dither` is from -1/2 to 1/2.
#ifdef FLOAT64
FN real add_kick(real u, real kick, float) { return u + kick; }
#else
FN float add_kick(float u, float kick, float dither) {
    const int exponent_bits = 0x7f800000;
    const float last_place = 1.0f / 8388608.0f;
    float size = abs(kick) + dither * last_place * intBitsToFloat(floatBitsToInt(u) & exponent_bits);
    size = size < 0.0f ? 0.0f : size;
    return u + (kick < 0.0f ? -size : size);
}
#endif

// It would likewise lose every move that is under half of the position's last place, which is up to 2^-24 of a cell. So
// a short move is rounded stochastically to a multiple of that, which any position can add. A longer move is off by
// 2^-15 of itself at most, and is left alone, so that a cold beam on a lattice stays on one.
#ifdef FLOAT64
FN real rounded_move(real move, float) { return move; }
#else
FN float rounded_move(float move, float dither) {
    const float last_place = 1.0f / 16777216.0f, longest_rounded = 1.0f / 1024.0f;
    float offset = dither * 0.9999999f + 0.5f;  // never 1, which would move a particle that is at rest
    float rounded = last_place * floor(move * (1.0f / last_place) + offset);
    return abs(move) < longest_rounded ? rounded : move;
}
#endif

// A particle's dithers are a golden-ratio (Weyl) sequence in time, so that its rounding errors soon cancel.
FN float dither_of(int k) {
    return float(int(batch_id[k] * 0x6a09e667u + args.step * 0x9e3779b9u)) * (1.0f / 4294967296.0f);
}

FN void add_to_momentum(int k, real3 kick) {
    float dither = dither_of(k);
    batch_u[0][k] = add_kick(batch_u[0][k], kick.x, dither);
    batch_u[1][k] = add_kick(batch_u[1][k], kick.y, dither);
    batch_u[2][k] = add_kick(batch_u[2][k], kick.z, dither);
}

// `scale` is q dt / 2m.
FN void push_momentum(real scale) {
    if (args.pusher == BORIS) {
        FOR_ROW(k, BATCH) add_to_momentum(k, boris(momentum_of(k), scale * gathered_e(k), scale * gathered_b(k)));
    } else if (args.pusher == VAY) {
        FOR_ROW(k, BATCH) add_to_momentum(k, vay(momentum_of(k), scale * gathered_e(k), scale * gathered_b(k)));
    } else {
        FOR_ROW(k, BATCH)
            add_to_momentum(k, higuera_cary(momentum_of(k), scale * gathered_e(k), scale * gathered_b(k)));
    }
}

FN void push_position() {
    real limit = args.electrostatic != 0 ? MAX_MOVE : MAX_DEPOSITED_MOVE;
    real inverse_gammas[BATCH];
    FOR_ROW(k, BATCH) inverse_gammas[k] = inverse_gamma(momentum_of(k));
    UNROLL for (int a = 0; a < DIMENSIONS; ++a) {
        real courant = real(args.courant[a]);
        FOR_ROW(k, BATCH) {
            real move = rounded_move(courant * inverse_gammas[k] * u_component(a, k), dither_of(k));
            move = move > -limit ? move : -limit;  // this way round, it also catches a NaN
            real reached = batch_fraction[a][k] + (move < limit ? move : limit), cells = floor(reached);
            batch_cell[a][k] += int(cells);
            batch_fraction[a][k] = reached - cells;
        }
    }
}

// Specularly reflects or absorbs the particles that have left the box along axis a. An absorbed particle is put on the
// boundary before the current is deposited, so it carries its charge exactly that far. At a conducting wall the image
// charge then cancels that charge. At a PML, exit_current.h carries it on.
FN void apply_boundary(int a) {
    int low = -tile_origin[a], high = args.grid.cells[a] - 1 - tile_origin[a];
    FOR_OWNED(k, BATCH) {
        bool below = batch_cell[a][k] < low;
        if (valid[k] == 0 || (!below && batch_cell[a][k] <= high)) continue;
        if ((args.reflecting >> (2 * a + int(!below)) & 1) != 0) {
            batch_cell[a][k] =
                clamp(below ? 2 * low - 1 - batch_cell[a][k] : 2 * high + 1 - batch_cell[a][k], low, high);
            batch_fraction[a][k] = 1 - batch_fraction[a][k];
            batch_u[a][k] = real(-2.0f * args.base_u[a]) - batch_u[a][k];
        } else {
            batch_cell[a][k] = below ? low : high;
            batch_fraction[a][k] = below ? real(0) : real(1);
            absorbed[k] = 1 + 2 * a + int(!below);
        }
    }
}

#endif
