// Solves with the Hessian's Cholesky factor, H = G G', where G is upper triangular and has H's envelope. Columns are
// eliminated from the last to the first, which is from the leaves of a tree to its root:
//
//     G[j][k] = (H[j][k] - sum over m > k of G[j][m] G[k][m]) / G[k][k]
//
// The right side of a solve is in SOLUTION. Both substitutions leave out the division by G[k][k] until an element is
// read, so that no lane writes what another reads in the same phase.
#ifndef TRINE_PHYSICS_NEWTON_CHOLESKY_H
#define TRINE_PHYSICS_NEWTON_CHOLESKY_H

#include "physics/newton/hessian.h"
#include "physics/step/arena.h"

#define SOLUTION(place) ARENA(args.arena.solution + (place))

// 1 / G[k][k], once the columns after k have been eliminated.
FN float inverse_root(HessianRow row) { return inversesqrt(max(row.pivot, row.least_pivot)); }

// Computes and returns G[j][k], which must be within the envelope. Row k is zero up to its diagonal, so whole quads
// serve.
FN float eliminate_entry(int j, HessianRow row_j, int k, HessianRow row_k, float inverse_diagonal) {
    vec4 sums = vec4(vec3(0.0f), 0.0f);
    int end = min(row_j.end, row_k.end);
    FOR_STEPS(m, k & -QUAD, end, QUAD) {
        vec4 a = load4(row_j.origin + m), b = load4(row_k.origin + m);
        sums = sums + vec4(a.x * b.x, a.y * b.y, a.z * b.z, a.w * b.w);
    }
    float entry = inverse_diagonal * (ARENA(row_j.origin + k) - sums.x - sums.y - sums.z - sums.w);
    ARENA(row_j.origin + k) = entry;
    PIVOT(j) = row_j.pivot - entry * entry;
    return entry;
}

// Factors H of `count` rows, with the forward substitution on the way, and then substitutes back. A phase takes one
// column, and then one row. Afterwards element k of the solution is solved_element(k).
FN void factor_and_solve(int count) {
    NO_UNROLL for (int k = count - 1; k > 0; --k) {
        HessianRow row_k = hessian_row(k);
        float inverse_diagonal = inverse_root(row_k), solved = inverse_diagonal * SOLUTION(k);
        FOR_EACH(j, 0, k) {
            HessianRow row_j = hessian_row(j);
            if (k < row_j.end) SOLUTION(j) -= eliminate_entry(j, row_j, k, row_k, inverse_diagonal) * solved;
        }
        end_phase();
    }
    FOR_EACH(k, 0, count) SOLUTION(k) *= inverse_root(hessian_row(k));
    end_phase();
    FOR_RANGE(j, 0, count - 1) {
        HessianRow row = hessian_row(j);
        float solved = inverse_root(row) * SOLUTION(j);
        FOR_EACH(k, j + 1, row.end) SOLUTION(k) -= ARENA(row.origin + k) * solved;
        end_phase();
    }
}

FN float solved_element(int k) { return inverse_root(hessian_row(k)) * SOLUTION(k); }

// For the block diagonal of H, one lane takes each block, whose rows are those from `first` up to `end`.

FN void factor_block(int first, int end) {
    NO_UNROLL for (int k = end - 1; k > first; --k) {
        HessianRow row_k = hessian_row(k);
        FOR_RANGE(j, first, k) {
            HessianRow row_j = hessian_row(j);
            if (k < row_j.end) eliminate_entry(j, row_j, k, row_k, inverse_root(row_k));
        }
    }
}

// Replaces the right side by the solution.
FN void solve_block(int first, int end) {
    NO_UNROLL for (int j = end - 1; j >= first; --j) {
        HessianRow row = hessian_row(j);
        float rest = SOLUTION(j);
        FOR_RANGE(k, j + 1, row.end) rest -= ARENA(row.origin + k) * SOLUTION(k);
        SOLUTION(j) = inverse_root(row) * rest;
    }
    FOR_RANGE(j, first, end) {
        HessianRow row = hessian_row(j);
        float solved = inverse_root(row) * SOLUTION(j);
        SOLUTION(j) = solved;
        FOR_RANGE(k, j + 1, row.end) SOLUTION(k) -= ARENA(row.origin + k) * solved;
    }
}

#endif
