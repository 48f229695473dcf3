// The field gather: interpolates E and B from the Yee grid to the batch's macroparticles,
//
//     F(x_p) = sum over i, j, k of Sx[i] Sy[j] Sz[k] F[i, j, k]
//
// Along an axis where the component is staggered, S is the shape function of one order less. The current is deposited
// with the same weights, so particles gain the energy that the field loses: the energy-conserving (Galerkin) gather.
// An electrostatic run instead gathers E from the nodes at full order, which conserves momentum.
#ifndef TRINE_PARTICLES_PIC_KERNELS_GATHER_H
#define TRINE_PARTICLES_PIC_KERNELS_GATHER_H

#include "particles/pic/kernels/shape_functions.h"

OWNED real gathered[COMPONENTS][BATCH];

FN real interpolate(int k, int component, bool on_nodes) {
    bool staggered_x = !on_nodes && is_staggered(component, 0), staggered_y = !on_nodes && is_staggered(component, 1);
    bool staggered_z = !on_nodes && is_staggered(component, 2);
    int corner = field_index(component, shape_start(k, 0), shape_start(k, 1), shape_start(k, 2));
    real columns[WIDEST_ROW];
    FOR_ROW(x, row_width(shape_size(0, staggered_x))) {
        real column = 0;
        UNROLL for (int z = 0; z < shape_size(2, staggered_z); ++z) {
            real in_plane = 0;
            UNROLL for (int y = 0; y < shape_size(1, staggered_y); ++y) {
                in_plane += shape_weight(k, 1, y, staggered_y) * tile_fields[corner + field_index(0, x, y, z)];
            }
            column += shape_weight(k, 2, z, staggered_z) * in_plane;
        }
        columns[x] = column;
    }
    real sum = 0;
    UNROLL for (int x = 0; x < shape_size(0, staggered_x); ++x) sum += shape_weight(k, 0, x, staggered_x) * columns[x];
    return sum;
}

FN void gather() {
    if (args.electrostatic != 0) {
        FOR_OWNED(k, BATCH) {
            UNROLL for (int c = 0; c < FIRST_MAGNETIC; ++c) gathered[c][k] = interpolate(k, c, true);
        }
    } else {
        FOR_OWNED(k, BATCH) {
            UNROLL for (int c = 0; c < FIRST_MAGNETIC; ++c) gathered[c][k] = interpolate(k, c, false);
        }
    }
    bool magnetised = (args.fields.allocated | args.external_fields.allocated) >> FIRST_MAGNETIC != 0;
    FOR_OWNED(k, BATCH) {
        UNROLL for (int c = FIRST_MAGNETIC; c < COMPONENTS; ++c) gathered[c][k] =
            magnetised ? interpolate(k, c, false) : real(0);
    }
}

FN real3 gathered_e(int k) { return real3(gathered[0][k], gathered[1][k], gathered[2][k]); }
FN real3 gathered_b(int k) { return real3(gathered[3][k], gathered[4][k], gathered[5][k]); }

#endif
