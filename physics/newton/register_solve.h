// Solves the first rows of the system of block_matrix.h in the registers of one GPU warp, which has a lane for each
// row.
//
// It is Gauss-Jordan elimination, from the last column to the first. Step k makes column k zero in every other row i:
//
//     s[i] = A[i][k] / sqrt(A[k][k])        A[i][j] -= s[i] s[j]  for j < k        b[i] -= s[i] b[k] / sqrt(A[k][k])
//
// In that form A stays symmetric to the bit. Otherwise the solution for a stiff Hessian may lead uphill.
// Lanes work in parallel, so it costs nothing to include the rows after k, and no back substitution is left.
//
// An array stays in registers only if its indices are constants, but a loop over k that is unrolled overflows the
// instruction cache. So a row is held backwards from column k, and each step shifts it by one place.
#ifndef TRINE_PHYSICS_NEWTON_REGISTER_SOLVE_H
#define TRINE_PHYSICS_NEWTON_REGISTER_SOLVE_H

#include "physics/newton/block_matrix.h"
#include "physics/step/arena.h"

CONST int REGISTER_COLUMNS = 32, COLUMNS_AT_ONCE = 2 * QUAD;

// The most blocks that it can take: none, unless the team is one warp.
CONST int REGISTER_BLOCKS = LANES > WARP ? 0 : (WARP < REGISTER_COLUMNS ? WARP : REGISTER_COLUMNS) / QUAD;

// One lane's equation.
struct RegisterRow {
    float entries[REGISTER_COLUMNS + 1];  // at step k, entries[d] is that of column k - d
    float right_side;
    float pivot;  // as PIVOT_AT
};

// Copies row i's entries in its diagonal block to column i.
FN void mirror_in_diagonal_block(int i, BlockColumn own) {
    int within = i & (QUAD - 1), block = block_address(block_of(i), own);
    FOR_OWNED(j, QUAD - 1) {
        if (j < within) ARENA(block + QUAD * j + within) = ARENA(block + QUAD * within + j);
    }
}

// The entries of row i in the block of columns j. Those after the diagonal's block are stored in column i.
FN vec4 load_row_entries(int i, BlockColumn own, int j) {
    BlockColumn column = block_column(j);
    bool is_after = j > block_of(i), is_stored = is_after ? j < own.end : block_of(i) < column.end;
    int at = is_after ? block_address(j, own) + (i & (QUAD - 1)) : block_address(0, column) + QUAD * i;
    int stride = is_after ? QUAD : 1;
    if (!is_stored) return vec4(vec3(0.0f), 0.0f);
    return vec4(ARENA(at), ARENA(at + stride), ARENA(at + 2 * stride), ARENA(at + 3 * stride));
}

// Lanes beyond the last row repeat it.
FN RegisterRow load_register_row(int blocks) {
    int i = min(lane(), QUAD * blocks - 1);
    BlockColumn own = block_column(block_of(i));
    if (i == lane()) mirror_in_diagonal_block(i, own);
    end_phase();

    RegisterRow row;
    row.right_side = RIGHT_SIDE_AT(i);
    row.pivot = PIVOT_AT(i);
    FOR_OWNED(d, REGISTER_COLUMNS + 1) row.entries[d] = 0.0f;
    FOR_OWNED(n, REGISTER_BLOCKS) {
        if (n >= blocks) break;
        vec4 entries = load_row_entries(i, own, blocks - 1 - n);
        row.entries[QUAD * n] = entries.w;
        row.entries[QUAD * n + 1] = entries.z;
        row.entries[QUAD * n + 2] = entries.y;
        row.entries[QUAD * n + 3] = entries.x;
    }
    end_phase();
    return row;
}

FN void shift_and_subtract(int d, float s, vec4 column, REF(RegisterRow) row) {
    row.entries[d] = row.entries[d + 1] - s * column.x;
    row.entries[d + 1] = row.entries[d + 2] - s * column.y;
    row.entries[d + 2] = row.entries[d + 3] - s * column.z;
    row.entries[d + 3] = row.entries[d + 4] - s * column.w;
}

// Step k, for the first `width` entries, a constant of at least k. The lanes share column k through two arrays in turn,
// so that one barrier serves a step. What they read beyond its end reaches only entries that are never used.
FN void eliminate_column(int k, int width, REF(RegisterRow) row) {
    int column = (k & 1) == 0 ? args.arena.right_side : args.arena.solution;
    float inverse_root = inversesqrt(warp_read(max(row.entries[0], row.pivot), k));
    float s = lane() == k ? 0.0f : inverse_root * row.entries[0];
    if (lane() < k) ARENA(column + k - 1 - lane()) = s;
    if (lane() == k) row.pivot = inverse_root;
    row.right_side -= s * (inverse_root * warp_read(row.right_side, k));
    warp_sync();
    FOR_OWNED(j, REGISTER_BLOCKS) {
        if (QUAD * j < width) shift_and_subtract(QUAD * j, s, load4(column + QUAD * j), row);
    }
}

// Sets the solution and the pivots of the first `blocks` blocks, once any others have been eliminated.
FN void solve_in_registers(int blocks) {
    int rows = QUAD * blocks;
    RegisterRow row = load_register_row(blocks);
    UNROLL for (int width = REGISTER_COLUMNS; width > 0; width -= COLUMNS_AT_ONCE) {
        if (width - COLUMNS_AT_ONCE >= QUAD * REGISTER_BLOCKS) continue;
        NO_UNROLL for (int k = min(rows, width) - 1; k >= width - COLUMNS_AT_ONCE; k -= ROLLED(1))
            eliminate_column(k, width, row);
    }
    if (lane() < rows) {
        SOLUTION_AT(lane()) = row.pivot * row.pivot * row.right_side;
        PIVOT_AT(lane()) = row.pivot;
    }
    end_phase();
}

#endif
