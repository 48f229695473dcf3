// The batch's charge and current, added to the tile's sums in fixed point.
//
// The current is Esirkepov's (2001), which satisfies the continuity equation exactly. Along each axis take a particle's
// weights before and after its move, on one window of nodes: M is their mean, and D their change. The charge that
// crosses the face after node (i, j, k) along x is
//
//     -(Dx[0] + ... + Dx[i]) (My[j] Mz[k] + Dy[j] Dz[k] / 12)
//
// and likewise along y and z. Along an axis that the grid lacks, M = 1, D = 0, and the first factor is the velocity.

CONST int WINDOW = ORDER + 2;

int window_start[3][BATCH];  // among the tile's sums
int widened[3][BATCH];       // whether the window's last node is in use
real mean[3][WINDOW][BATCH], change[3][WINDOW][BATCH];
real flux[3][WINDOW - 1][BATCH];  // the first factor, times the charge

FN void find_window(int k, int a, real charge) {
    Shape after = shape_at(cell[a][k], fraction[a][k]);
    int moved = after.first - first_node[a][k];
    window_start[a][k] = min(after.first, first_node[a][k]) + 1;
    widened[a][k] = int(moved != 0);
    real passed = 0, old_before = 0, new_before = 0;
    UNROLL for (int j = 0; j < WINDOW; ++j) {
        real old_here = j <= ORDER ? node_weights[a][j % (ORDER + 1)][k] : real(0);
        real new_here = j <= ORDER ? after.nodes[j % (ORDER + 1)] : real(0);
        real old_weight = moved < 0 ? old_before : old_here, new_weight = moved > 0 ? new_before : new_here;
        mean[a][j][k] = (old_weight + new_weight) / 2;
        change[a][j][k] = new_weight - old_weight;
        passed -= new_weight - old_weight;
        if (j <= ORDER) flux[a][j % (ORDER + 1)][k] = j == ORDER && moved == 0 ? real(0) : charge * passed;
        old_before = old_here;
        new_before = new_here;
    }
}

FN void find_windows(real full_charge) {
    UNROLL for (int a = 0; a < DIMENSIONS; ++a) {
        FOR_OWNED(k, BATCH) find_window(k, a, full_charge * weight[k]);
    }
    UNROLL for (int a = DIMENSIONS; a < 3; ++a) {
        FOR_OWNED(k, BATCH) {
            window_start[a][k] = widened[a][k] = 0;
            mean[a][0][k] = 1;
            change[a][0][k] = 0;
            flux[a][0][k] = full_charge * weight[k] * momentum[a][k] * inverse_gamma(momentum_of(k));
        }
    }
}

FN void deposit_along(int k, int a) {
    int b = (a + 1) % 3, c = (a + 2) % 3;
    int corner = sum_index(a, window_start[a][k], window_start[b][k], window_start[c][k]);
    UNROLL for (int n = 0; n < along(c, WINDOW); ++n) {
        if (n > ORDER && widened[c][k] == 0) continue;
        real twelfth = change[c][n][k] * (real(1) / real(12));
        UNROLL for (int m = 0; m < along(b, WINDOW); ++m) {
            if (m > ORDER && widened[b][k] == 0) continue;
            real across = mean[b][m][k] * mean[c][n][k] + change[b][m][k] * twelfth;
            int row = corner + sum_index(a, 0, m, n) - sum_index(a, 0, 0, 0);
            UNROLL for (int i = 0; i < along(a, ORDER + 1); ++i) add_to_sum(row + i, int64(flux[a][i][k] * across));
        }
    }
}

FN void deposit_current(real full_charge) {
    find_windows(full_charge);
    FOR_OWNED(k, BATCH) {
        if (held[k] == 0) continue;
        UNROLL for (int a = 0; a < 3; ++a) deposit_along(k, a);
    }
}

FN void deposit_charge(real full_charge) {
    FOR_OWNED(k, BATCH) {
        if (held[k] == 0) continue;
        int corner = sum_index(0, shape_start(k, 0) + 1, shape_start(k, 1) + int(DIMENSIONS > 1),
                               shape_start(k, 2) + int(DIMENSIONS > 2));
        UNROLL for (int z = 0; z < shape_size(2, false); ++z) {
            UNROLL for (int y = 0; y < shape_size(1, false); ++y) {
                real in_row = full_charge * weight[k] * shape_weight(k, 1, y, false) * shape_weight(k, 2, z, false);
                UNROLL for (int x = 0; x <= ORDER; ++x) {
                    add_to_sum(corner + sum_index(0, x, y, z), int64(in_row * node_weights[0][x][k]));
                }
            }
        }
    }
}
