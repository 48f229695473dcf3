// A tile's fields and deposits in shared memory, with guard cells, and their transfer from and to the grid.
//
// Deposits are `sums`: 64-bit fixed-point numbers (compute/dialect/team_sums.h). They hold jx, jy and jz, or the charge
// in place of jx, followed by the kinetic energy.
//
// A conducting wall is treated by the method of images: beyond it lies the mirror image of the box, with opposite
// charges. So a component that is on the nodes along the wall's normal changes sign there, and a staggered one does
// not.
#ifndef TRINE_PARTICLES_PIC_KERNELS_TILE_MEMORY_H
#define TRINE_PARTICLES_PIC_KERNELS_TILE_MEMORY_H

#include "particles/pic/kernels/advance_arguments.h"

CONST int TILE_BITS_PER_AXIS = TILE_SIDE_BITS(DIMENSIONS), TILE_SIDE = 1 << TILE_BITS_PER_AXIS;
// The nodes that a shape function covers beyond its cell's corners, on each side.
CONST int SHAPE_MARGIN = ORDER == 1 ? 0 : 1;
CONST int FIELD_SPAN = TILE_SIDE + 1 + 2 * SHAPE_MARGIN;  // points along each axis
CONST int SUM_SPAN = FIELD_SPAN + 2;                      // a particle may move a cell either way
CONST int FIELD_POINTS = FIELD_SPAN * (DIMENSIONS > 1 ? FIELD_SPAN : 1) * (DIMENSIONS > 2 ? FIELD_SPAN : 1);
CONST int SUM_POINTS = SUM_SPAN * (DIMENSIONS > 1 ? SUM_SPAN : 1) * (DIMENSIONS > 2 ? SUM_SPAN - 1 : 1);
CONST int ENERGY_DIGITS = 3;
CONST int ENERGY_SUMS = 3 * SUM_POINTS, OVERFLOW_SUM = ENERGY_SUMS + ENERGY_DIGITS;
CONST int TEAM_SUMS = OVERFLOW_SUM + 1;

#include "compute/dialect/team_sums.h"

SHARED(real, tile_fields, FIELD_POINTS* COMPONENTS + 1)  // a padded row may overrun by one
// [staggered][axis][point of the sums]: the point's grid index along the axis, times the axis's stride. A point beyond
// a wall has the bitwise complement of its mirror image's offset.
SHARED(int, grid_offsets, 2 * DIMENSIONS * SUM_SPAN)

int tile_origin[3];  // the tile's first cell, in the box

// `count` along an axis of the grid, and 1 along an axis that the grid lacks.
FN int extent(int axis, int count) { return axis < DIMENSIONS ? count : 1; }

FN int field_index(int component, int x, int y, int z) {
    return component * FIELD_POINTS + (z * FIELD_SPAN + y) * FIELD_SPAN + x;
}

// The sums of j's component a are stored with axis a fastest, and then the other axes in cyclic order. So one routine
// deposits all three components. Axis a has SUM_SPAN - 1 faces; the next axes, b and c, have SUM_SPAN nodes.
FN int sum_index(int a, int along_a, int along_b, int along_c) {
    return a * SUM_POINTS + (along_c * extent((a + 1) % 3, SUM_SPAN) + along_b) * extent(a, SUM_SPAN - 1) + along_a;
}

FN int grid_offset(int axis, int point, int staggered) {
    int points = args.grid.points[axis], stride = stride_of(args.grid, axis);
    if (args.grid.periodic[axis] != 0) return (point + 2 * points) % points * stride;
    int last = points - 1 - staggered;
    if (point < 0) return ~(min(-staggered - point, last) * stride);
    if (point > last) return ~(max(2 * last + staggered - point, 0) * stride);
    return point * stride;
}

FN void locate_tile(int tile) {
    UNROLL for (int a = 0; a < 3; ++a) tile_origin[a] =
        decode_cell(args.tiling, tile << (TILE_BITS_PER_AXIS * DIMENSIONS), a);
    UNROLL for (int a = 0; a < DIMENSIONS; ++a) {
        FOR_LANES(i, 0, 2 * SUM_SPAN) {
            int staggered = i / SUM_SPAN, point = i % SUM_SPAN;
            grid_offsets[(staggered * DIMENSIONS + a) * SUM_SPAN + point] =
                grid_offset(a, args.grid.first[a] + tile_origin[a] - SHAPE_MARGIN - 1 + point, staggered);
        }
    }
}

struct GridPoint {
    int index, image_sign;
};

// Where a point of the sums is in the grid, and the sign of its image. `component` gives the staggering, and is
// CHARGE_COMPONENT for the charge.
FN GridPoint grid_point(int component, int x, int y, int z) {
    GridPoint found = {0, 1};
    UNROLL for (int a = 0; a < DIMENSIONS; ++a) {
        int staggered = int(component != CHARGE_COMPONENT && is_staggered(component, a));
        int offset = grid_offsets[(staggered * DIMENSIONS + a) * SUM_SPAN + (a == 0 ? x : a == 1 ? y : z)];
        found.index += offset < 0 ? ~offset : offset;
        if (offset < 0 && staggered == 0) found.image_sign = -found.image_sign;
    }
    return found;
}

FN real field_at(int component, int x, int y, int z) {
    GridPoint point = grid_point(component, x, y, z);
    real value = 0;
    if ((args.fields.allocated >> component & 1) != 0)
        value = real(point.image_sign) * args.fields.components[component].at[point.index];
    if ((args.external_fields.allocated >> component & 1) != 0)
        value += args.external_fields.components[component].at[point.index];
    return value;
}

// Loops over the rows of a block of points, and along each. On a GPU, neighbouring lanes take neighbouring points.
CONST int ROW_LANES = LANES == 1 || DIMENSIONS == 1 ? LANES : 2 * TILE_SIDE;
#define FOR_BLOCK(x, row, width, rows)                                                   \
    NO_UNROLL for (int row = lane() / ROW_LANES; row < (rows); row += LANES / ROW_LANES) \
        NO_UNROLL for (int x = lane() % ROW_LANES; x < (width); x += ROW_LANES)

// Copies the self-consistent plus the external fields to shared memory. The electrostatic solver averages E to the
// nodes, to be gathered with the charge's own shape function: the momentum-conserving scheme.
FN void load_fields() {
    if (lane() == 0) tile_fields[COMPONENTS * FIELD_POINTS] = 0;
    FOR_LANES(point, 0, FIELD_POINTS) {
        int x = point % FIELD_SPAN, y = point / FIELD_SPAN % FIELD_SPAN, z = point / (FIELD_SPAN * FIELD_SPAN);
        real values[COMPONENTS];  // all are loaded before any is stored, so that the loads overlap
        UNROLL for (int c = 0; c < COMPONENTS; ++c) values[c] = field_at(c, x + 1, y + 1, z + 1);
        if (args.electrostatic != 0) {
            UNROLL for (int c = 0; c < DIMENSIONS; ++c) values[c] =
                (values[c] + field_at(c, x + int(c != 0), y + int(c != 1), z + int(c != 2))) / 2;
        }
        UNROLL for (int c = 0; c < COMPONENTS; ++c) tile_fields[field_index(c, x, y, z)] = values[c];
    }
}

// Adds the tile's sums of j's component a to the grid; or the charge's, if a is 0 and `component` is CHARGE_COMPONENT.
FN void flush_sums(int a, int component) {
    int count_y = extent(1, SUM_SPAN - int(a == 1)), count_z = extent(2, SUM_SPAN - int(a == 2));
    FOR_BLOCK(x, row, SUM_SPAN - int(a == 0), count_y * count_z) {
        int y = row % count_y, z = row / count_y;
        int64 sum = sum_at(a == 0 ? sum_index(0, x, y, z) : a == 1 ? sum_index(1, y, z, x) : sum_index(2, z, x, y));
        if (sum == 0) continue;
        GridPoint point = grid_point(component, x, y, z);
        atomic_add_wide(args.sums[a].at[point.index], point.image_sign * args.sum_scale * sum);
    }
}

#endif
