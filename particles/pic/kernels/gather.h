// The fields at the batch's particles. Along an axis where a component is staggered, it is weighted by the shape of one
// order less. That is just how the current is deposited, so the work that particles receive is what the field loses.
#ifndef TRINE_PARTICLES_PIC_KERNELS_GATHER_H
#define TRINE_PARTICLES_PIC_KERNELS_GATHER_H

OWNED real felt[COMPONENTS][BATCH];

FN real interpolate(int k, int component, bool on_nodes) {
    bool between_x = !on_nodes && staggered(component, 0), between_y = !on_nodes && staggered(component, 1);
    bool between_z = !on_nodes && staggered(component, 2);
    int corner = field_index(component, shape_start(k, 0), shape_start(k, 1), shape_start(k, 2));
    real columns[WIDEST_ROW];
    FOR_ROW(x, row_width(shape_size(0, between_x))) {
        real column = 0;
        UNROLL for (int z = 0; z < shape_size(2, between_z); ++z) {
            real in_plane = 0;
            UNROLL for (int y = 0; y < shape_size(1, between_y); ++y) {
                in_plane += shape_weight(k, 1, y, between_y) * tile_fields[corner + field_index(0, x, y, z)];
            }
            column += shape_weight(k, 2, z, between_z) * in_plane;
        }
        columns[x] = column;
    }
    real sum = 0;
    UNROLL for (int x = 0; x < shape_size(0, between_x); ++x) sum += shape_weight(k, 0, x, between_x) * columns[x];
    return sum;
}

FN void gather() {
    if (args.electrostatic != 0) {
        FOR_OWNED(k, BATCH) {
            UNROLL for (int c = 0; c < FIRST_MAGNETIC; ++c) felt[c][k] = interpolate(k, c, true);
        }
    } else {
        FOR_OWNED(k, BATCH) {
            UNROLL for (int c = 0; c < FIRST_MAGNETIC; ++c) felt[c][k] = interpolate(k, c, false);
        }
    }
    bool magnetised = (args.own_components | args.applied_components) >> FIRST_MAGNETIC != 0;
    FOR_OWNED(k, BATCH) {
        UNROLL for (int c = FIRST_MAGNETIC; c < COMPONENTS; ++c) felt[c][k] =
            magnetised ? interpolate(k, c, false) : real(0);
    }
}

FN real3 felt_vector(int k, int first) { return real3(felt[first][k], felt[first + 1][k], felt[first + 2][k]); }

#endif
