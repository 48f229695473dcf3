// Charge and current deposition: adds the batch's contributions to the tile's fixed-point sums.
//
// The current follows Esirkepov (2001), and satisfies the discrete continuity equation to rounding, so Gauss's law is
// preserved. Along each axis, put the shape functions S0 before and S1 after the move on one stencil of ORDER + 2
// nodes. With M = (S0 + S1) / 2 and D = S1 - S0, the charge that crosses the face after node (i, j, k) along x is
//
//     -q (Dx[0] + ... + Dx[i]) (My[j] Mz[k] + Dy[j] Dz[k] / 12)
//
// and likewise along y and z. Along an axis that the grid lacks, M = 1, D = 0, and the first factor is q v.
//
// Each term is rounded to an integer before it is added, so the sums do not depend on the order of the particles.
#ifndef TRINE_PARTICLES_PIC_KERNELS_DEPOSIT_H
#define TRINE_PARTICLES_PIC_KERNELS_DEPOSIT_H

#include "particles/pic/kernels/pushers.h"
#include "particles/pic/kernels/shape_functions.h"

CONST int STENCIL = ORDER + 2;

// The batch's stencils: [axis][particle], or [axis][node or face][particle].
OWNED int stencil_start[3][BATCH];       // the first node, as an index into the tile's sums
OWNED int node_shift[3][BATCH];          // the nodes that S1 lies beyond S0: -1, 0 or 1. If 0, the last node is unused
OWNED real mean[3][STENCIL][BATCH];      // M
OWNED real change[3][STENCIL][BATCH];    // D
OWNED real flux[3][STENCIL - 1][BATCH];  // the first factor, -q (D[0] + ... + D[i])
OWNED real flux_rows[BATCH][3][WIDEST_ROW];  // `flux` transposed, so that a SIMD loop can run over the faces

FN void find_stencil(int k, int a, real charge) {
    Shape after = shape_at(batch_cell[a][k], batch_fraction[a][k]);
    int moved = after.first - first_node[a][k];
    stencil_start[a][k] = min(after.first, first_node[a][k]) + 1;
    node_shift[a][k] = moved;
    // Factors of 0 and 1 shift the weights. With conditions, the CPU's compiler would compute every case.
    // `% (ORDER + 1)` only keeps an index in bounds in the branch that is not taken.
    real crossed = real(moved) * real(moved), forward = (crossed + real(moved)) / 2, back = crossed - forward;
    real transported = 0, old_before = 0, new_before = 0;
    UNROLL for (int j = 0; j < STENCIL; ++j) {
        real old_here = j <= ORDER ? node_weights[a][j % (ORDER + 1)][k] : real(0);
        real new_here = j <= ORDER ? after.nodes[j % (ORDER + 1)] : real(0);
        real old_weight = back * old_before + (1 - back) * old_here;
        real new_weight = forward * new_before + (1 - forward) * new_here;
        mean[a][j][k] = (old_weight + new_weight) / 2;
        change[a][j][k] = new_weight - old_weight;
        transported -= new_weight - old_weight;
        if (j <= ORDER) flux[a][j % (ORDER + 1)][k] = (j == ORDER ? crossed * charge : charge) * transported;
        old_before = old_here;
        new_before = new_here;
    }
}

FN void find_stencils(real unit_charge) {
    UNROLL for (int a = 0; a < DIMENSIONS; ++a) {
        FOR_ROW(k, BATCH) find_stencil(k, a, unit_charge * batch_weight[k]);
    }
    UNROLL for (int a = DIMENSIONS; a < 3; ++a) {
        FOR_ROW(k, BATCH) {
            stencil_start[a][k] = node_shift[a][k] = 0;
            mean[a][0][k] = 1;
            change[a][0][k] = 0;
            flux[a][0][k] = unit_charge * batch_weight[k] * u_component(a, k) * inverse_gamma(momentum_of(k));
        }
    }
    FOR_OWNED(k, BATCH) {
        UNROLL for (int a = 0; a < 3; ++a) {
            UNROLL for (int i = 0; i < row_width(extent(a, ORDER + 1)); ++i) {
                flux_rows[k][a][i] = i <= ORDER ? flux[a][i % (ORDER + 1)][k] : real(0);
            }
        }
    }
}

// Deposits j's component a through face i of particle k's stencil, for its nodes m and n along the next two axes.
FN void deposit_face(int k, int a, int i, int corner, int first_m, int end_m, int first_n, int end_n) {
    int b = (a + 1) % 3, c = (a + 2) % 3;
    uint carries[STENCIL][STENCIL], any_carry = 0u;
    UNROLL for (int n = first_n; n < end_n; ++n) {
        real by_mean = flux_rows[k][a][i] * mean[c][n][k];
        real by_change = flux_rows[k][a][i] * (change[c][n][k] * (real(1) / real(12)));
        UNROLL for (int m = first_m; m < end_m; ++m) {
            real transported = by_mean * mean[b][m][k] + by_change * change[b][m][k];
            carries[n][m] = start_adding(corner + sum_index(a, i, m, n), nearest_integer(transported));
            any_carry |= carries[n][m];
        }
    }
    if (any_carry == 0u) return;
    UNROLL for (int n = first_n; n < end_n; ++n) {
        UNROLL for (int m = first_m; m < end_m; ++m) finish_adding(corner + sum_index(a, i, m, n), carries[n][m]);
    }
}

// Nothing crosses the last face unless the shape function moved by a node. The CPU takes all the faces at once anyway.
FN void deposit_block(int k, int a, int first_m, int end_m, int first_n, int end_n) {
    int b = (a + 1) % 3, c = (a + 2) % 3;
    int corner = sum_index(a, stencil_start[a][k], stencil_start[b][k], stencil_start[c][k]) - sum_index(a, 0, 0, 0);
    FOR_ROW(i, row_width(extent(a, ORDER + 1))) {
        if (BATCH > 1 || i < ORDER || node_shift[a][k] != 0)
            deposit_face(k, a, i, corner, first_m, end_m, first_n, end_n);
    }
}

// The stencil's last node along each transverse axis is visited only if it is in use.
FN void deposit_along(int k, int a) {
    int b = (a + 1) % 3, c = (a + 2) % 3;
    deposit_block(k, a, 0, extent(b, ORDER + 1), 0, extent(c, ORDER + 1));
    if (b < DIMENSIONS && node_shift[b][k] != 0) deposit_block(k, a, ORDER + 1, STENCIL, 0, extent(c, ORDER + 1));
    if (c < DIMENSIONS && node_shift[c][k] != 0) deposit_block(k, a, 0, extent(b, STENCIL), ORDER + 1, STENCIL);
}

FN void deposit_current(real unit_charge) {
    find_stencils(unit_charge);
    FOR_OWNED(k, BATCH) {
        if (valid[k] == 0) continue;
        deposit_along(k, 0);  // NVIDIA's Vulkan driver would not unroll a loop of these
        deposit_along(k, 1);
        deposit_along(k, 2);
    }
}

// rho[i, j, k] += q Sx[i] Sy[j] Sz[k], at the positions before the push.
FN void deposit_charge(real unit_charge) {
    FOR_OWNED(k, BATCH) {
        if (valid[k] == 0) continue;
        int corner = sum_index(0, shape_start(k, 0) + 1, shape_start(k, 1) + int(DIMENSIONS > 1),
                               shape_start(k, 2) + int(DIMENSIONS > 2));
        real along_x[WIDEST_ROW];
        UNROLL for (int x = 0; x < WIDEST_ROW; ++x) along_x[x] =
            x <= ORDER ? node_weights[0][x % (ORDER + 1)][k] : real(0);
        UNROLL for (int z = 0; z < shape_size(2, false); ++z) {
            UNROLL for (int y = 0; y < shape_size(1, false); ++y) {
                real in_row =
                    unit_charge * batch_weight[k] * shape_weight(k, 1, y, false) * shape_weight(k, 2, z, false);
                int row = corner + sum_index(0, 0, y, z);
                FOR_ROW(x, WIDEST_ROW) add_to_sum(row + x, nearest_integer(in_row * along_x[x]));
            }
        }
    }
}

#endif
