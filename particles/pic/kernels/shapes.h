// A particle's shape along each axis: a B-spline over ORDER + 1 nodes.
#ifndef TRINE_PARTICLES_PIC_KERNELS_SHAPES_H
#define TRINE_PARTICLES_PIC_KERNELS_SHAPES_H

struct Shape {
    int first;              // node, among the tile's fields
    real nodes[ORDER + 1];  // the weights from there on
    real between[ORDER];    // those of the spline of one order less, on the points between these nodes
};

// Cox and de Boor: at t beyond a knot, w[j] of order p is ((t + p - j) w[j - 1] + (j + 1 - t) w[j]) / p of order p - 1.
FN Shape shape_at(int in_cell, real across) {
    bool early = ORDER == 2 && across < real(0.5);  // an even order has its knots in the middles of cells
    real t = ORDER != 2 ? across : across + (early ? real(0.5) : real(-0.5));
    Shape shape;
    shape.first = in_cell + int(ORDER == 2 && !early);
    shape.nodes[0] = 1;
    UNROLL for (int p = 1; p <= ORDER; ++p) {
        real rising = 0;
        UNROLL for (int j = 0; j < p; ++j) {
            real share = shape.nodes[j] * (real(1) / real(p));
            shape.between[j] = shape.nodes[j];
            shape.nodes[j] = rising + (real(j + 1) - t) * share;
            rising = (t + real(p - 1 - j)) * share;
        }
        shape.nodes[p] = rising;
    }
    return shape;
}

// The batch's shapes at the start of the step.
OWNED int first_node[DIMENSIONS][BATCH];
OWNED real node_weights[DIMENSIONS][ORDER + 1][BATCH];
OWNED real between_weights[DIMENSIONS][ORDER][BATCH];

FN void find_shapes() {
    UNROLL for (int a = 0; a < DIMENSIONS; ++a) {
        FOR_ROW(k, BATCH) {
            Shape shape = shape_at(cell[a][k], fraction[a][k]);
            first_node[a][k] = shape.first;
            UNROLL for (int j = 0; j <= ORDER; ++j) node_weights[a][j][k] = shape.nodes[j];
            UNROLL for (int j = 0; j < ORDER; ++j) between_weights[a][j][k] = shape.between[j];
        }
    }
}

// Rows of a shape are padded with zeros to fill a SIMD register.
CONST int WIDEST_ROW = BATCH == 1 || ORDER != 2 ? ORDER + 1 : 4;
FN int row_width(int count) { return BATCH == 1 || count == 1 ? count : WIDEST_ROW; }

// These three also serve an axis that the grid lacks, along which a particle covers one point.
FN int shape_start(int k, int axis) { return axis < DIMENSIONS ? first_node[axis % DIMENSIONS][k] : 0; }
FN int shape_size(int axis, bool between) { return along(axis, between ? ORDER : ORDER + 1); }

FN real shape_weight(int k, int axis, int j, bool between) {
    if (axis >= DIMENSIONS) return real(1);
    return between ? between_weights[axis % DIMENSIONS][j % ORDER][k] : node_weights[axis % DIMENSIONS][j][k];
}

#endif
