// A macroparticle's shape function along each axis: a B-spline over ORDER + 1 nodes. Order 1 is linear weighting or
// cloud-in-cell (CIC), order 2 is the triangular-shaped cloud (TSC), and order 3 is cubic.
#ifndef TRINE_PARTICLES_PIC_KERNELS_SHAPE_FUNCTIONS_H
#define TRINE_PARTICLES_PIC_KERNELS_SHAPE_FUNCTIONS_H

#include "particles/pic/kernels/batch.h"

struct Shape {
    int first;              // the first node covered, as an index into the tile's fields
    real nodes[ORDER + 1];  // the weight at each node from `first`
    real staggered[ORDER];  // the weights of one order less, at the staggered points between those nodes
};

// The Cox-de Boor recursion. At a distance t past a knot, the weights of order p follow from those of order p - 1:
//
//     w_p[j] = ((t + p - j) w_(p-1)[j - 1] + (j + 1 - t) w_(p-1)[j]) / p
FN Shape shape_at(int cell_in_tile, real fraction) {
    bool lower_half = ORDER == 2 && fraction < real(0.5);  // an even order has its knots at cell centres
    real t = ORDER != 2 ? fraction : fraction + (lower_half ? real(0.5) : real(-0.5));
    Shape shape;
    shape.first = cell_in_tile + int(ORDER == 2 && !lower_half);
    shape.nodes[0] = 1;
    UNROLL for (int p = 1; p <= ORDER; ++p) {
        real first_term = 0;
        UNROLL for (int j = 0; j < p; ++j) {
            real share = shape.nodes[j] * (real(1) / real(p));
            shape.staggered[j] = shape.nodes[j];
            shape.nodes[j] = first_term + (real(j + 1) - t) * share;
            first_term = (t + real(p - 1 - j)) * share;
        }
        shape.nodes[p] = first_term;
    }
    return shape;
}

// The batch's shape functions, at the positions before the push: [axis][particle], or [axis][point][particle].
OWNED int first_node[DIMENSIONS][BATCH];
OWNED real node_weights[DIMENSIONS][ORDER + 1][BATCH];
OWNED real staggered_weights[DIMENSIONS][ORDER][BATCH];

FN void find_shapes() {
    UNROLL for (int a = 0; a < DIMENSIONS; ++a) {
        FOR_ROW(k, BATCH) {
            Shape shape = shape_at(batch_cell[a][k], batch_fraction[a][k]);
            first_node[a][k] = shape.first;
            UNROLL for (int j = 0; j <= ORDER; ++j) node_weights[a][j][k] = shape.nodes[j];
            UNROLL for (int j = 0; j < ORDER; ++j) staggered_weights[a][j][k] = shape.staggered[j];
        }
    }
}

// Rows of a shape are padded with zeros to fill a SIMD register.
CONST int WIDEST_ROW = BATCH == 1 || ORDER != 2 ? ORDER + 1 : 4;
FN int row_width(int count) { return BATCH == 1 || count == 1 ? count : WIDEST_ROW; }

// Particle k's first point, number of points and weights. Along an axis that the grid lacks, it covers one point.
FN int shape_start(int k, int axis) { return axis < DIMENSIONS ? first_node[axis % DIMENSIONS][k] : 0; }
FN int shape_size(int axis, bool staggered) { return extent(axis, staggered ? ORDER : ORDER + 1); }

FN real shape_weight(int k, int axis, int j, bool staggered) {
    if (axis >= DIMENSIONS) return real(1);
    return staggered ? staggered_weights[axis % DIMENSIONS][j % ORDER][k] : node_weights[axis % DIMENSIONS][j][k];
}

#endif
