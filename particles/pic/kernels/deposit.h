// The batch's charge and current, added to the tile's sums in fixed point.
//
// The current is Esirkepov's (2001), which satisfies the continuity equation exactly. Along each axis take a particle's
// weights before and after its move, on one window of nodes: M is their mean, and D their change. The charge that
// crosses the face after node (i, j, k) along x is
//
//     -(Dx[0] + ... + Dx[i]) (My[j] Mz[k] + Dy[j] Dz[k] / 12)
//
// and likewise along y and z. Along an axis that the grid lacks, M = 1, D = 0, and the first factor is the velocity.
#ifndef TRINE_PARTICLES_PIC_KERNELS_DEPOSIT_H
#define TRINE_PARTICLES_PIC_KERNELS_DEPOSIT_H

CONST int WINDOW = ORDER + 2;

OWNED int window_start[3][BATCH];  // among the tile's sums
OWNED int widened[3][BATCH];       // not 0 if the window's last node is in use
OWNED real mean[3][WINDOW][BATCH];
OWNED real change[3][WINDOW][BATCH];
OWNED real flux[3][WINDOW - 1][BATCH];       // the first factor, times the charge
OWNED real flux_rows[BATCH][3][WIDEST_ROW];  // the same, with each particle's together

FN void find_window(int k, int a, real charge) {
    Shape after = shape_at(cell[a][k], fraction[a][k]);
    int moved = after.first - first_node[a][k];
    window_start[a][k] = min(after.first, first_node[a][k]) + 1;
    widened[a][k] = moved;
    // Factors of 0 and 1 shift the weights. With conditions, the CPU's compiler would compute every case.
    real crossed = real(moved) * real(moved), forward = (crossed + real(moved)) / 2, back = crossed - forward;
    real passed = 0, old_before = 0, new_before = 0;
    UNROLL for (int j = 0; j < WINDOW; ++j) {
        real old_here = j <= ORDER ? node_weights[a][j % (ORDER + 1)][k] : real(0);
        real new_here = j <= ORDER ? after.nodes[j % (ORDER + 1)] : real(0);
        real old_weight = back * old_before + (1 - back) * old_here;
        real new_weight = forward * new_before + (1 - forward) * new_here;
        mean[a][j][k] = (old_weight + new_weight) / 2;
        change[a][j][k] = new_weight - old_weight;
        passed -= new_weight - old_weight;
        if (j <= ORDER) flux[a][j % (ORDER + 1)][k] = (j == ORDER ? crossed * charge : charge) * passed;
        old_before = old_here;
        new_before = new_here;
    }
}

FN void find_windows(real full_charge) {
    UNROLL for (int a = 0; a < DIMENSIONS; ++a) {
        FOR_ROW(k, BATCH) find_window(k, a, full_charge * weight[k]);
    }
    UNROLL for (int a = DIMENSIONS; a < 3; ++a) {
        FOR_ROW(k, BATCH) {
            window_start[a][k] = widened[a][k] = 0;
            mean[a][0][k] = 1;
            change[a][0][k] = 0;
            flux[a][0][k] = full_charge * weight[k] * momentum[a][k] * inverse_gamma(momentum_of(k));
        }
    }
    FOR_OWNED(k, BATCH) {
        UNROLL for (int a = 0; a < 3; ++a) {
            UNROLL for (int i = 0; i < row_width(along(a, ORDER + 1)); ++i) {
                flux_rows[k][a][i] = i <= ORDER ? flux[a][i % (ORDER + 1)][k] : real(0);
            }
        }
    }
}

// Through face i along axis a, for a range of the window along each of the next two axes.
FN void deposit_face(int k, int a, int i, int corner, int first_m, int end_m, int first_n, int end_n) {
    int b = (a + 1) % 3, c = (a + 2) % 3;
    uint carries[WINDOW][WINDOW], any_carry = 0u;
    UNROLL for (int n = first_n; n < end_n; ++n) {
        real by_mean = flux_rows[k][a][i] * mean[c][n][k];
        real by_change = flux_rows[k][a][i] * (change[c][n][k] * (real(1) / real(12)));
        UNROLL for (int m = first_m; m < end_m; ++m) {
            real passed = by_mean * mean[b][m][k] + by_change * change[b][m][k];
            carries[n][m] = start_adding(corner + sum_index(a, i, m, n), nearest_integer(passed));
            any_carry |= carries[n][m];
        }
    }
    if (any_carry == 0u) return;
    UNROLL for (int n = first_n; n < end_n; ++n) {
        UNROLL for (int m = first_m; m < end_m; ++m) finish_adding(corner + sum_index(a, i, m, n), carries[n][m]);
    }
}

// Nothing crosses the last face unless the window has widened. The CPU takes all the faces at once anyway.
FN void deposit_block(int k, int a, int first_m, int end_m, int first_n, int end_n) {
    int b = (a + 1) % 3, c = (a + 2) % 3;
    int corner = sum_index(a, window_start[a][k], window_start[b][k], window_start[c][k]) - sum_index(a, 0, 0, 0);
    FOR_ROW(i, row_width(along(a, ORDER + 1))) {
        if (BATCH > 1 || i < ORDER || widened[a][k] != 0) deposit_face(k, a, i, corner, first_m, end_m, first_n, end_n);
    }
}

FN void deposit_along(int k, int a) {
    int b = (a + 1) % 3, c = (a + 2) % 3;
    deposit_block(k, a, 0, along(b, ORDER + 1), 0, along(c, ORDER + 1));
    if (b < DIMENSIONS && widened[b][k] != 0) deposit_block(k, a, ORDER + 1, WINDOW, 0, along(c, ORDER + 1));
    if (c < DIMENSIONS && widened[c][k] != 0) deposit_block(k, a, 0, along(b, WINDOW), ORDER + 1, WINDOW);
}

FN void deposit_current(real full_charge) {
    find_windows(full_charge);
    FOR_OWNED(k, BATCH) {
        if (held[k] == 0) continue;
        deposit_along(k, 0);  // NVIDIA's Vulkan driver would not unroll a loop of these
        deposit_along(k, 1);
        deposit_along(k, 2);
    }
}

FN void deposit_charge(real full_charge) {
    FOR_OWNED(k, BATCH) {
        if (held[k] == 0) continue;
        int corner = sum_index(0, shape_start(k, 0) + 1, shape_start(k, 1) + int(DIMENSIONS > 1),
                               shape_start(k, 2) + int(DIMENSIONS > 2));
        real along_x[WIDEST_ROW];
        UNROLL for (int x = 0; x < WIDEST_ROW; ++x) along_x[x] =
            x <= ORDER ? node_weights[0][x % (ORDER + 1)][k] : real(0);
        UNROLL for (int z = 0; z < shape_size(2, false); ++z) {
            UNROLL for (int y = 0; y < shape_size(1, false); ++y) {
                real in_row = full_charge * weight[k] * shape_weight(k, 1, y, false) * shape_weight(k, 2, z, false);
                int row = corner + sum_index(0, 0, y, z);
                FOR_ROW(x, WIDEST_ROW) add_to_sum(row + x, nearest_integer(in_row * along_x[x]));
            }
        }
    }
}

#endif
