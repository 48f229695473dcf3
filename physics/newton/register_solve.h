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
// Registers cannot be indexed, and a loop over k that is unrolled overflows the instruction cache. So a row is held
// backwards from column k, and each step shifts it by one place.
#ifndef TRINE_PHYSICS_NEWTON_REGISTER_SOLVE_H
#define TRINE_PHYSICS_NEWTON_REGISTER_SOLVE_H

#include "physics/newton/block_matrix.h"
#include "physics/step/arena.h"

CONST int REGISTER_COLUMNS = 32;

// The most blocks that it can take: none, unless the team is one warp.
CONST int REGISTER_BLOCKS = LANES > WARP ? 0 : (WARP < REGISTER_COLUMNS ? WARP : REGISTER_COLUMNS) / QUAD;

struct EightEntries {
    vec4 first, second;
};

// One lane's equation. At step k, its entries are those of the columns k, k - 1 and so on. They are not an array,
// which NVIDIA's Vulkan driver would keep in memory.
struct RegisterRow {
    EightEntries from_0, from_8, from_16, from_24;
    float rhs;
    float diagonal;  // the least pivot until the row's step, and then the pivot's inverse square root
    float addend;    // to the entry on the diagonal, whose register is not known
};

// Copies row i's entries in its diagonal block to column i.
FN void mirror_in_diagonal_block(int i, BlockColumn own) {
    int within = i & (QUAD - 1), block = block_address(block_of(i), own);
    FOR_OWNED(j, QUAD - 1) {
        if (j < within) ARENA(block + QUAD * j + within) = ARENA(block + QUAD * within + j);
    }
}

// The entries of row i in the nth block of columns from the last, backwards. Those after the diagonal's block are
// stored in column i. It has no branches, each of which would make a lone warp wait for its instructions.
FN vec4 load_entries(int i, BlockColumn own, int blocks, int n) {
    if (n >= REGISTER_BLOCKS) return vec4(vec3(0.0f), 0.0f);
    int j = max(blocks - 1 - n, 0);
    BlockColumn column = block_column(j);
    bool is_after = j > block_of(i), is_stored = (is_after ? own.end - j : column.end - block_of(i)) > 0;
    int in_column = block_address(j, own) + (i & (QUAD - 1)), in_row = block_address(0, column) + QUAD * i;
    int at = is_stored ? (is_after ? in_column : in_row) : args.arena.blocks, stride = is_after ? QUAD : 1;
    vec4 entries = vec4(ARENA(at + 3 * stride), ARENA(at + 2 * stride), ARENA(at + stride), ARENA(at));
    return float(is_stored) * entries;
}

// The same for the blocks n and n + 1. Entries beyond the first column are never used.
FN EightEntries load_eight_entries(int i, BlockColumn own, int blocks, int n) {
    EightEntries entries = {vec4(vec3(0.0f), 0.0f), vec4(vec3(0.0f), 0.0f)};
    if (n >= blocks) return entries;
    entries.first = load_entries(i, own, blocks, n);
    entries.second = load_entries(i, own, blocks, n + 1);
    return entries;
}

// Lanes beyond the last row repeat it.
FN RegisterRow load_register_row(int blocks) {
    int i = min(lane(), QUAD * blocks - 1);
    BlockColumn own = block_column(block_of(i));
    if (i == lane()) mirror_in_diagonal_block(i, own);
    end_phase();
    RegisterRow row = {load_eight_entries(i, own, blocks, 0),
                       load_eight_entries(i, own, blocks, 2),
                       load_eight_entries(i, own, blocks, 4),
                       load_eight_entries(i, own, blocks, 6),
                       RHS_AT(i),
                       LEAST_PIVOT_AT(i),
                       0.0f};
    end_phase();
    return row;
}

// Shifts `next` in at the end, and subtracts s times the floats at `at`.
FN EightEntries shift_and_subtract(EightEntries a, float next, float s, int at) {
    EightEntries result = {vec4(a.first.y, a.first.z, a.first.w, a.second.x) - s * load4(at),
                           vec4(a.second.y, a.second.z, a.second.w, next) - s * load4(at + QUAD)};
    return result;
}

// Step k, for the first `width` entries, a constant above k. The lanes share column k through two arrays in turn, so
// that one barrier serves a step. What they read beyond its end reaches only entries that are never used.
FN void eliminate_column(int k, int width, REF(RegisterRow) row) {
    int column = (k & 1) == 0 ? args.arena.rhs : args.arena.solution;
    float inverse_root = inversesqrt(warp_read(max(row.from_0.first.x + row.addend, row.diagonal), k));
    float s = lane() == k ? 0.0f : inverse_root * row.from_0.first.x;
    if (lane() < k) ARENA(column + k - 1 - lane()) = s;
    if (lane() == k) row.diagonal = inverse_root;
    row.rhs -= s * (inverse_root * warp_read(row.rhs, k));
    warp_sync();
    row.from_0 = shift_and_subtract(row.from_0, row.from_8.first.x, s, column);
    if (width > 8) row.from_8 = shift_and_subtract(row.from_8, row.from_16.first.x, s, column + 8);
    if (width > 16) row.from_16 = shift_and_subtract(row.from_16, row.from_24.first.x, s, column + 16);
    if (width > 24) row.from_24 = shift_and_subtract(row.from_24, 0.0f, s, column + 24);
}

// The steps of the eight columns before `width`, of those that there are.
FN void eliminate_eight_columns(int width, int rows, REF(RegisterRow) row) {
    if (width - 8 >= QUAD * REGISTER_BLOCKS) return;
    NO_UNROLL for (int k = min(rows, width) - 1; k >= width - 8; k -= ROLLED(1)) eliminate_column(k, width, row);
}

// Returns this lane's unknown.
FN float solve_rows(int rows, RegisterRow row) {
    eliminate_eight_columns(32, rows, row);
    eliminate_eight_columns(24, rows, row);
    eliminate_eight_columns(16, rows, row);
    eliminate_eight_columns(8, rows, row);
    return row.diagonal * row.diagonal * row.rhs;
}

// Sets the solution of the first `blocks` blocks, once any others have been eliminated.
FN void solve_in_registers(int blocks) {
    float x = solve_rows(QUAD * blocks, load_register_row(blocks));
    if (lane() < QUAD * blocks) SOLUTION_AT(lane()) = x;
    end_phase();
}

// Back substitution of the first `columns` columns of blocks, a lane for each column, into block row k.
FN void substitute_columns(int columns, int k) {
    int j = min(lane(), QUAD * columns - 1);
    BlockColumn column = block_column(block_of(j));
    int at = block_address(min(k, column.end - 1), column) + (j & (QUAD - 1));
    float x = j == lane() && k < column.end ? SOLUTION_AT(j) : 0.0f;
    vec4 sum = vec4(warp_sum3(x * vec3(ARENA(at), ARENA(at + QUAD), ARENA(at + 2 * QUAD))),
                    warp_sum(x * ARENA(at + 3 * QUAD)));
    if (lane() == 0) store4(args.arena.rhs + QUAD * k, load4(args.arena.rhs + QUAD * k) - sum);
    end_phase();
}

#endif
