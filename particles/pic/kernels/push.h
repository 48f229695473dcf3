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

// `scale` is q dt / 2m.
FN void push_momentum(real scale) {
    if (args.pusher == BORIS) {
        FOR_ROW(k, BATCH) set_momentum(k, boris(momentum_of(k), scale * gathered_e(k), scale * gathered_b(k)));
    } else if (args.pusher == VAY) {
        FOR_ROW(k, BATCH) set_momentum(k, vay(momentum_of(k), scale * gathered_e(k), scale * gathered_b(k)));
    } else {
        FOR_ROW(k, BATCH) set_momentum(k, higuera_cary(momentum_of(k), scale * gathered_e(k), scale * gathered_b(k)));
    }
}

FN void push_position() {
    real limit = args.electrostatic != 0 ? MAX_MOVE : MAX_DEPOSITED_MOVE;
    real inverse_gammas[BATCH];
    FOR_ROW(k, BATCH) inverse_gammas[k] = inverse_gamma(momentum_of(k));
    UNROLL for (int a = 0; a < DIMENSIONS; ++a) {
        real courant = real(args.courant[a]);
        FOR_ROW(k, BATCH) {
            real move = courant * inverse_gammas[k] * batch_u[a][k];
            move = move > -limit ? move : -limit;  // this way round, it also catches a NaN
            real reached = batch_fraction[a][k] + (move < limit ? move : limit), cells = floor(reached);
            batch_cell[a][k] += int(cells);
            batch_fraction[a][k] = reached - cells;
        }
    }
}

// Specularly reflects or absorbs the particles that have left the box along axis a. An absorbed particle is put on the
// boundary before the current is deposited, so it carries its charge exactly that far. At a conducting wall the image
// charge then cancels that charge. At a PML the charge's field remains, as if the particle had stopped there.
FN void apply_boundary(int a) {
    int low = -tile_origin[a], high = args.grid.cells[a] - 1 - tile_origin[a];
    FOR_OWNED(k, BATCH) {
        bool below = batch_cell[a][k] < low;
        if (valid[k] == 0 || (!below && batch_cell[a][k] <= high)) continue;
        if ((args.reflecting >> (2 * a + int(!below)) & 1) != 0) {
            batch_cell[a][k] =
                clamp(below ? 2 * low - 1 - batch_cell[a][k] : 2 * high + 1 - batch_cell[a][k], low, high);
            batch_fraction[a][k] = 1 - batch_fraction[a][k];
            batch_u[a][k] = -batch_u[a][k];
        } else {
            batch_cell[a][k] = below ? low : high;
            batch_fraction[a][k] = below ? real(0) : real(1);
            absorbed[k] = 1;
        }
    }
}

#endif
