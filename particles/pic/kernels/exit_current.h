// The current that takes an absorbed particle's charge away through a PML. Without it that charge would stay on the
// boundary, and its field in the box.
//
// In the step in which the particle is absorbed, the charge on each node of its shape function flows along the
// boundary's normal to the wall behind the layer. A current with no delay is not changed by the PML's stretching of the
// normal, so it stays matched: to the box, the charge has gone to infinity.
//
// That is true only of a particle that the field outside could not stop. A charged target binds its hot electrons, and
// a PML that removed them would supply the work, and raise the target's potential without limit. So the charge of a
// particle with less energy than that field gives over an escape length stays on the boundary.
#ifndef TRINE_PARTICLES_PIC_KERNELS_EXIT_CURRENT_H
#define TRINE_PARTICLES_PIC_KERNELS_EXIT_CURRENT_H

#include "particles/pic/kernels/pushers.h"
#include "particles/pic/kernels/shape_functions.h"

CONST int SHAPE_NODES = (ORDER + 1) * (DIMENSIONS > 1 ? ORDER + 1 : 1) * (DIMENSIONS > 2 ? ORDER + 1 : 1);

// A node that a particle covers, as a point of the tile's sums, and the particle's weight there.
struct CoveredNode {
    int point[3];
    real weight;
};

FN CoveredNode covered_node(int k, int number) {
    CoveredNode node = {{0, 0, 0}, batch_weight[k]};
    UNROLL for (int a = 0; a < DIMENSIONS; ++a) {
        Shape shape = shape_at(batch_cell[a][k], batch_fraction[a][k]);
        int offset = number % (ORDER + 1);
        number /= ORDER + 1;
        node.point[a] = shape.first + offset + 1;
        UNROLL for (int j = 0; j <= ORDER; ++j) node.weight *= j == offset ? shape.nodes[j] : real(1);
    }
    return node;
}

FN void deposit_exit_along(int k, int a, bool upward, real unit_charge) {
    NO_UNROLL for (int number = 0; number < SHAPE_NODES; ++number) {
        CoveredNode node = covered_node(k, number);
        GridPoint start = grid_point(a, node.point[0], node.point[1], node.point[2]);
        int64 carried = int64(upward ? start.image_sign : -start.image_sign) * args.sum_scale *
                        nearest_integer(unit_charge * node.weight);
        int stride = stride_of(args.grid, a), own = start.index / stride % args.grid.points[a];
        int end = carried == int64(0) ? 0 : upward ? args.grid.points[a] - 1 : own;
        NO_UNROLL for (int face = upward ? own : 0; face < end; ++face)
            atomic_add_wide(args.sums[a].at[start.index + (face - own) * stride], carried);
    }
}

// The normal E is read a few cells into the layer, beyond the charge on the boundary.
FN bool escapes(int k, int a, bool upward) {
    int point[3] = {0, 0, 0};
    UNROLL for (int b = 0; b < DIMENSIONS; ++b) point[b] = batch_cell[b][k] + SHAPE_MARGIN + 1;
    int index = grid_point(a, point[0], point[1], point[2]).index;
    real outside =
        args.fields.components[a].at[index + (upward ? args.exit_depth : -args.exit_depth) * stride_of(args.grid, a)];
    return kinetic_energy(momentum_of(k)) >= abs(real(args.escape_q_over_m) * outside);
}

FN void deposit_exit_current(real unit_charge) {
    FOR_OWNED(k, BATCH) {
        int boundary = absorbed[k] - 1;
        if (boundary < 0 || (args.has_pml >> boundary & 1) == 0) continue;
        UNROLL for (int a = 0; a < DIMENSIONS; ++a) {
            if (a == boundary / 2 && escapes(k, a, boundary % 2 != 0))
                deposit_exit_along(k, a, boundary % 2 != 0, unit_charge);
        }
    }
}

#endif
