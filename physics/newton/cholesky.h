// Solves H x = b with the Hessian's Cholesky factor, H = U U', where U is upper triangular and has H's envelope.
//
// The factorisation is blocked and right-looking. It takes a quad K of four columns at a time, from the last to the
// first, which is from the leaves of a tree to its root. For the rows j and m before K that reach it:
//
//     U[K][K] U[K][K]' = H[K][K]        U[j][K] = H[j][K] U[K][K]^-T        H[j][m] -= U[j][K] U[m][K]'
//
// Applied to b as one more row, those steps are the forward substitution y = U^-1 b.
// Back substitution then gives x = U^-T y.
#ifndef TRINE_PHYSICS_NEWTON_CHOLESKY_H
#define TRINE_PHYSICS_NEWTON_CHOLESKY_H

#include "physics/newton/hessian.h"
#include "physics/step/arena.h"

#define HESSIAN_RIGHT_SIDE(place) ARENA(args.arena.right_side + (place))
#define SOLUTION(place) ARENA(args.arena.solution + (place))

// U[K][K]: the reciprocals of its diagonal, and its entries above that.
struct DiagonalBlock {
    vec4 inverse;
    float xy, xz, xw, yz, yw, zw;
};

FN DiagonalBlock load_diagonal_block(int k) {
    int at = args.arena.diagonal_blocks + 3 * k;
    vec4 a = load4(at + 4), b = load4(at + 8);
    DiagonalBlock u = {load4(at), a.x, a.y, a.z, a.w, b.x, b.y};
    return u;
}

FN void store_diagonal_block(int k, DiagonalBlock u) {
    int at = args.arena.diagonal_blocks + 3 * k;
    store4(at, u.inverse);
    store4(at + 4, vec4(u.xy, u.xz, u.xw, u.yz));
    store4(at + 8, vec4(u.yw, u.zw, 0.0f, 0.0f));
}

FN float inverse_root(float pivot, int place) { return inversesqrt(max(pivot, hessian_row(place).least_pivot)); }

// Factors H[K][K], for the quad that starts at place k.
FN DiagonalBlock factor_diagonal_block(int k) {
    HessianRow rows = hessian_row(k);
    int at = rows.origin + k, stride = rows.end - k;
    vec4 x = load4(at), y = load4(at + stride), z = load4(at + 2 * stride), w = load4(at + 3 * stride);
    float iw = inverse_root(w.w, k + 3), xw = iw * x.w, yw = iw * y.w, zw = iw * z.w;
    float iz = inverse_root(z.z - zw * zw, k + 2), xz = iz * (x.z - xw * zw), yz = iz * (y.z - yw * zw);
    float iy = inverse_root(y.y - yw * yw - yz * yz, k + 1), xy = iy * (x.y - xw * yw - xz * yz);
    float ix = inverse_root(x.x - xw * xw - xz * xz - xy * xy, k);
    DiagonalBlock u = {vec4(ix, iy, iz, iw), xy, xz, xw, yz, yw, zw};
    return u;
}

// U[K][K]^-1 b
FN vec4 solve_upper(DiagonalBlock u, vec4 b) {
    float w = u.inverse.w * b.w;
    float z = u.inverse.z * (b.z - u.zw * w);
    float y = u.inverse.y * (b.y - u.yw * w - u.yz * z);
    return vec4(u.inverse.x * (b.x - u.xw * w - u.xz * z - u.xy * y), y, z, w);
}

// U[K][K]^-T b
FN vec4 solve_lower(DiagonalBlock u, vec4 b) {
    float x = u.inverse.x * b.x;
    float y = u.inverse.y * (b.y - u.xy * x);
    float z = u.inverse.z * (b.z - u.xz * x - u.yz * y);
    return vec4(x, y, z, u.inverse.w * (b.w - u.xw * x - u.yw * y - u.zw * z));
}

// Subtracts from the quad at `at` a combination of four others, which start at `rows` and are `stride` apart.
FN void subtract_combination(int at, vec4 weights, int rows, int stride) {
    store4(at, load4(at) - weights.x * load4(rows) - weights.y * load4(rows + stride) -
                   weights.z * load4(rows + 2 * stride) - weights.w * load4(rows + 3 * stride));
}

// Computes U[j][K], if row j reaches K. The panel gets a copy, in which each quad of rows is transposed.
FN void eliminate_in_row(int j, int k, DiagonalBlock u) {
    HessianRow row = hessian_row(j);
    if (k >= row.end) return;
    vec4 entries = solve_upper(u, load4(row.origin + k));
    store4(row.origin + k, entries);
    int at = args.arena.panel + QUAD * (j & -QUAD) + (j & (QUAD - 1));
    ARENA(at) = entries.x;
    ARENA(at + QUAD) = entries.y;
    ARENA(at + 2 * QUAD) = entries.z;
    ARENA(at + 3 * QUAD) = entries.w;
}

// Subtracts U[j][K] U[m][K]' from the row that has this origin, for the columns m from `first` up to K.
FN void update_row(int origin, int first, int k) {
    vec4 entries = load4(origin + k);
    FOR_STEPS(m, first, k, QUAD) {
        if (k < hessian_row(m).end) subtract_combination(origin + m, entries, args.arena.panel + QUAD * m, QUAD);
    }
}

// Computes x[K], and returns it. The quads before K must have been subtracted from the right side.
FN vec4 solve_quad(int k) { return solve_lower(load_diagonal_block(k), load4(args.arena.right_side + k)); }

// Subtracts U[K][M]' x[K] from the quad M of the right side, which starts at place m. `rows` is the first row of K.
FN void substitute_back(HessianRow rows, int k, vec4 x, int m) {
    subtract_combination(args.arena.right_side + m, x, rows.origin + m, rows.end - k);
}

// Factors H of `count` rows, and sets SOLUTION. The lanes share the rows, of which the right side is row -1.
FN void factor_and_solve(int count) {
    NO_UNROLL for (int k = count - QUAD; k >= 0; k -= QUAD) {
        DiagonalBlock u = factor_diagonal_block(k);
        FOR_EACH(once, 0, 1) {
            store_diagonal_block(k, u);
            store4(args.arena.right_side + k, solve_upper(u, load4(args.arena.right_side + k)));
        }
        FOR_EACH(j, 0, k) eliminate_in_row(j, k, u);
        end_phase();

        FOR_EACH(j, -1, k) {
            HessianRow row = hessian_row(max(j, 0));
            if (j < 0 || k < row.end) update_row(j < 0 ? args.arena.right_side : row.origin, max(j, 0) & -QUAD, k);
        }
        end_phase();
    }
    FOR_STEPS(k, 0, count, QUAD) {
        HessianRow rows = hessian_row(k);
        vec4 x = solve_quad(k);
        FOR_EACH(once, 0, 1) store4(args.arena.solution + k, x);
        FOR_EACH(quad, k / QUAD + 1, rows.end / QUAD) substitute_back(rows, k, x, QUAD * quad);
        end_phase();
    }
}

// For the block diagonal of H, one lane takes each tree, whose rows are those from `first` up to `end`.

FN void factor_tree(int first, int end) {
    NO_UNROLL for (int k = end - QUAD; k >= first; k -= QUAD) {
        DiagonalBlock u = factor_diagonal_block(k);
        store_diagonal_block(k, u);
        FOR_RANGE(j, first, k) eliminate_in_row(j, k, u);
        FOR_RANGE(j, first, k) {
            if (k < hessian_row(j).end) update_row(hessian_row(j).origin, j & -QUAD, k);
        }
    }
}

FN void solve_tree(int first, int end) {
    NO_UNROLL for (int k = end - QUAD; k >= first; k -= QUAD) {
        HessianRow rows = hessian_row(k);
        vec4 rest = load4(args.arena.right_side + k);
        FOR_STEPS(m, k + QUAD, rows.end, QUAD) {
            int at = rows.origin + m, stride = rows.end - k;
            vec4 y = load4(args.arena.right_side + m);
            rest = rest - vec4(dot(load4(at), y), dot(load4(at + stride), y), dot(load4(at + 2 * stride), y),
                               dot(load4(at + 3 * stride), y));
        }
        store4(args.arena.right_side + k, solve_upper(load_diagonal_block(k), rest));
    }
    FOR_STEPS(k, first, end, QUAD) {
        HessianRow rows = hessian_row(k);
        vec4 x = solve_quad(k);
        store4(args.arena.solution + k, x);
        FOR_STEPS(m, k + QUAD, rows.end, QUAD) substitute_back(rows, k, x, m);
    }
}

#endif
