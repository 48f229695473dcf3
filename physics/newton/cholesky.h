// Solves the system of block_matrix.h by a right-looking block Cholesky factorisation, which stays within the envelope.
//
// Blocks are eliminated from the last to the first, which is from a tree's leaves to its root. Eliminating block k
// factors A[k][k] = U U', with U upper triangular. Then for the columns j <= i < k that have a non-zero in row k:
//
//     A[i][j] -= (U^-1 A[k][i])' (U^-1 A[k][j])        b[i] -= A[k][i]' A[k][k]^-1 b[k]
//
// Back substitution then goes from the first block to the last:
//
//     x[k] = A[k][k]^-1 (b[k] - sum over j < k of A[k][j] x[j])
//
// If A is block diagonal, all its components take each step together. One lane makes each change to a block, so the
// result does not depend on the number of lanes.
//
// That keeps few of a warp's lanes busy, so a GPU leaves as many blocks as it can to register_solve.h.
#ifndef TRINE_PHYSICS_NEWTON_CHOLESKY_H
#define TRINE_PHYSICS_NEWTON_CHOLESKY_H

#include "physics/newton/block_matrix.h"
#include "physics/newton/register_solve.h"
#include "physics/step/arena.h"

// U: the reciprocals of its diagonal, and its entries above that. The latter replace the block on A's diagonal.
struct DiagonalFactor {
    vec4 inverse;
    float xy, xz, xw, yz, yw, zw;
};

FN DiagonalFactor load_diagonal_factor(int k, BlockColumn column) {
    vec4 a = load4(block_address(k, column)), b = load4(block_address(k, column) + QUAD);
    DiagonalFactor u = {load4(args.arena.diagonal + QUAD * k), a.x, a.y, a.z, a.w, b.x, b.y};
    return u;
}

FN DiagonalFactor factor_diagonal_block(int k, BlockColumn column) {
    Block a = load_block(block_address(k, column));
    vec4 least = load4(args.arena.diagonal + QUAD * k);
    float iw = inversesqrt(max(a.w.w, least.w)), xw = iw * a.w.x, yw = iw * a.w.y, zw = iw * a.w.z;
    float iz = inversesqrt(max(a.z.z - zw * zw, least.z)), xz = iz * (a.z.x - xw * zw), yz = iz * (a.z.y - yw * zw);
    float iy = inversesqrt(max(a.y.y - yw * yw - yz * yz, least.y)), xy = iy * (a.y.x - xw * yw - xz * yz);
    float ix = inversesqrt(max(a.x.x - xw * xw - xz * xz - xy * xy, least.x));

    DiagonalFactor u = {vec4(ix, iy, iz, iw), xy, xz, xw, yz, yw, zw};
    store4(args.arena.diagonal + QUAD * k, u.inverse);
    store4(block_address(k, column), vec4(xy, xz, xw, yz));
    store4(block_address(k, column) + QUAD, vec4(yw, zw, 0.0f, 0.0f));
    return u;
}

// U^-1 a
FN Block solve_upper(DiagonalFactor u, Block a) {
    vec4 w = u.inverse.w * a.w;
    vec4 z = u.inverse.z * (a.z - u.zw * w);
    vec4 y = u.inverse.y * (a.y - u.yw * w - u.yz * z);
    Block solved = {u.inverse.x * (a.x - u.xw * w - u.xz * z - u.xy * y), y, z, w};
    return solved;
}

// (U U')^-1 b
FN vec4 solve_diagonal_block(DiagonalFactor u, vec4 b) {
    float w = u.inverse.w * b.w;
    float z = u.inverse.z * (b.z - u.zw * w);
    float y = u.inverse.y * (b.y - u.yw * w - u.yz * z);
    float x = u.inverse.x * (b.x - u.xw * w - u.xz * z - u.xy * y);
    x = u.inverse.x * x;
    y = u.inverse.y * (y - u.xy * x);
    z = u.inverse.z * (z - u.xz * x - u.yz * y);
    return vec4(x, y, z, u.inverse.w * (w - u.xw * x - u.yw * y - u.zw * z));
}

FN vec4 subtract_combination(vec4 from, Block rows, vec4 weights) {
    return from - weights.x * rows.x - weights.y * rows.y - weights.z * rows.z - weights.w * rows.w;
}

// Subtracts a' b from the block at `at`.
FN void subtract_product(int at, Block a, Block b) {
    Block c = load_block(at);
    store4(at, subtract_combination(c.x, b, vec4(a.x.x, a.y.x, a.z.x, a.w.x)));
    store4(at + QUAD, subtract_combination(c.y, b, vec4(a.x.y, a.y.y, a.z.y, a.w.y)));
    store4(at + 2 * QUAD, subtract_combination(c.z, b, vec4(a.x.z, a.y.z, a.z.z, a.w.z)));
    store4(at + 3 * QUAD, subtract_combination(c.w, b, vec4(a.x.w, a.y.w, a.z.w, a.w.w)));
}

// Eliminates block k from the blocks of row i in the columns first, first + stride and so on. `entries` is A[k][i].
FN void update_block_row(int k, int i, Block entries, int first, int stride) {
    DiagonalFactor u = load_diagonal_factor(k, block_column(k));
    Block solved = solve_upper(u, entries);
    FOR_STEPS(j, first, i + 1, stride) {
        BlockColumn column = block_column(j);
        if (k >= column.end) continue;
        subtract_product(block_address(i, column), solved, solve_upper(u, load_block(block_address(k, column))));
    }
}

// One step of the elimination, for one of the `parts` lanes that share block row i. The lane that finishes the next
// diagonal block also factors it, and leaves A[i][i]^-1 b[i] in the solution.
FN void eliminate_from_row(int step, int i, int part, int parts, int register_blocks, bool factors) {
    BlockColumn column = block_column(i);
    int k = column.end_of_component - step;
    if (i >= k) return;
    bool has_diagonal = ((i - column.first_of_component) & (parts - 1)) == part;
    if (k < column.end) {
        Block entries = load_block(block_address(k, column));
        int b = args.arena.rhs + QUAD * i;
        if (has_diagonal) store4(b, subtract_combination(load4(b), entries, load4(args.arena.solution + QUAD * k)));
        if (factors) update_block_row(k, i, entries, column.first_of_component + part, parts);
    }
    if (i + 1 < k || !has_diagonal || i < register_blocks) return;
    DiagonalFactor u = factors ? factor_diagonal_block(i, column) : load_diagonal_factor(i, column);
    store4(args.arena.solution + QUAD * i, solve_diagonal_block(u, load4(args.arena.rhs + QUAD * i)));
}

// One step of back substitution, for block row k.
FN void substitute_into_row(int step, int k) {
    BlockColumn own = block_column(k);
    int j = own.first_of_component + step;
    if (j >= k) return;
    BlockColumn column = block_column(j);
    vec4 b = load4(args.arena.rhs + QUAD * k);
    if (k < column.end) {
        b = b - block_times(load_block(block_address(k, column)), load4(args.arena.solution + QUAD * j));
        store4(args.arena.rhs + QUAD * k, b);
    }
    if (k == j + 1) store4(args.arena.solution + QUAD * k, solve_diagonal_block(load_diagonal_factor(k, own), b));
}

// The first `steps` steps of the elimination, which leave the first `register_blocks` blocks unfactored.
FN void eliminate_blocks(int blocks, int steps, int register_blocks, bool factors) {
    FOR_RANGE(step, 0, steps) {
        int rows = blocks - step, bits = factors && step > 0 ? lanes_per_item_log2(rows, LANES) : 0, parts = 1 << bits;
        FOR_EACH(item, 0, rows << bits)
            eliminate_from_row(step, item >> bits, item & (parts - 1), parts, register_blocks, factors);
        end_phase();
    }
}

FN void substitute_back(Envelope envelope, int first_step) {
    FOR_RANGE(step, first_step, envelope.largest_component - 1) {
        FOR_EACH(k, step + 1, envelope.blocks) substitute_into_row(step, k);
        end_phase();
    }
}

// How many of the first blocks to solve in registers. Many small components are eliminated faster side by side.
FN int blocks_in_registers(Envelope envelope) {
    if (envelope.blocks > REGISTER_BLOCKS) return envelope.largest_component == envelope.blocks ? REGISTER_BLOCKS : 0;
    return 2 * envelope.largest_component > envelope.blocks ? min(envelope.blocks, REGISTER_BLOCKS) : 0;
}

// Sets the solution, and overwrites A and b. Only if `keeps_factor` may solve_again follow.
FN void solve_system(Envelope envelope, bool keeps_factor) {
    int register_blocks = keeps_factor ? 0 : blocks_in_registers(envelope);
    int rest = envelope.blocks - register_blocks;
    if (rest > 0) eliminate_blocks(envelope.blocks, min(rest + 1, envelope.largest_component), register_blocks, true);
    if (register_blocks > 0) solve_in_registers(register_blocks);
    if (rest == 0) return;
    if (register_blocks > 1) {
        FOR_RANGE(k, register_blocks, envelope.blocks) substitute_columns(register_blocks - 1, k);
    }
    substitute_back(envelope, max(register_blocks - 1, 0));
}

// Sets the solution for a new b.
FN void solve_again(Envelope envelope) {
    eliminate_blocks(envelope.blocks, envelope.largest_component, 0, false);
    substitute_back(envelope, 0);
}

#endif
