// A tile's fields and sums in shared memory, and their traffic with the grid.
//
// Beyond a wall lies the mirror image of the box, with opposite charges. So a component that lies on the nodes along
// the wall's normal changes sign there, and one that lies between them does not.
#ifndef TRINE_PARTICLES_PIC_KERNELS_TILE_MEMORY_H
#define TRINE_PARTICLES_PIC_KERNELS_TILE_MEMORY_H

CONST int SIDE_BITS = TILE_SIDE_BITS(DIMENSIONS), SIDE = 1 << SIDE_BITS;
CONST int REACH = ORDER == 1 ? 0 : 1;  // the nodes that a shape covers beyond its cell's own, on each side
CONST int FIELD_SPAN = SIDE + 1 + 2 * REACH;
CONST int SUM_SPAN = FIELD_SPAN + 2;  // a particle may move a cell either way
CONST int FIELD_POINTS = FIELD_SPAN * (DIMENSIONS > 1 ? FIELD_SPAN : 1) * (DIMENSIONS > 2 ? FIELD_SPAN : 1);
CONST int SUM_POINTS = SUM_SPAN * (DIMENSIONS > 1 ? SUM_SPAN : 1) * (DIMENSIONS > 2 ? SUM_SPAN - 1 : 1);
CONST int ENERGY_DIGITS = 3;
CONST int ENERGY_SUMS = 3 * SUM_POINTS, FAULT_SUM = ENERGY_SUMS + ENERGY_DIGITS;
CONST int TEAM_SUMS = FAULT_SUM + 1;

#include "compute/dialect/team_sums.h"

SHARED(real, tile_fields, FIELD_POINTS* COMPONENTS + 1)  // a padded row may overrun by one
// [staggered][axis][point of the sums]: the point's part of an index into the grid; its complement, in a mirror image.
SHARED(int, grid_offsets, 2 * DIMENSIONS * SUM_SPAN)

int origin[3];  // the tile's first cell

FN int along(int axis, int count) { return axis < DIMENSIONS ? count : 1; }

FN int field_index(int component, int x, int y, int z) {
    return component * FIELD_POINTS + (z * FIELD_SPAN + y) * FIELD_SPAN + x;
}

// The sums of j along axis a run fastest along a, then along the next axis, so that all three are deposited alike.
FN int sum_index(int a, int own, int next, int last) {
    return a * SUM_POINTS + (last * along((a + 1) % 3, SUM_SPAN) + next) * along(a, SUM_SPAN - 1) + own;
}

FN int grid_offset(int axis, int point, int between) {
    int points = args.grid.points[axis], stride = stride_of(args.grid, axis);
    if (args.grid.periodic[axis] != 0) return (point + 2 * points) % points * stride;
    int last = points - 1 - between;
    if (point < 0) return ~(min(-between - point, last) * stride);
    if (point > last) return ~(max(2 * last + between - point, 0) * stride);
    return point * stride;
}

FN void locate_tile(int tile) {
    UNROLL for (int a = 0; a < 3; ++a) origin[a] = decode_cell(args.tiling, tile << (SIDE_BITS * DIMENSIONS), a);
    UNROLL for (int a = 0; a < DIMENSIONS; ++a) {
        FOR_LANES(i, 0, 2 * SUM_SPAN) {
            int between = i / SUM_SPAN, point = i % SUM_SPAN;
            grid_offsets[(between * DIMENSIONS + a) * SUM_SPAN + point] =
                grid_offset(a, args.grid.first[a] + origin[a] - REACH - 1 + point, between);
        }
    }
}

struct GridPoint {
    int index, parity;
};

// Of a point of the sums. `component` gives the staggering; the charge's is NOWHERE.
FN GridPoint grid_point(int component, int x, int y, int z) {
    GridPoint found = {0, 1};
    UNROLL for (int a = 0; a < DIMENSIONS; ++a) {
        int between = int(component != NOWHERE && staggered(component, a));
        int offset = grid_offsets[(between * DIMENSIONS + a) * SUM_SPAN + (a == 0 ? x : a == 1 ? y : z)];
        found.index += offset < 0 ? ~offset : offset;
        if (offset < 0 && between == 0) found.parity = -found.parity;
    }
    return found;
}

FN real field_at(int component, int x, int y, int z) {
    GridPoint point = grid_point(component, x, y, z);
    real value = 0;
    if ((args.own_components >> component & 1) != 0)
        value = real(point.parity) * args.fields[component].at[point.index];
    if ((args.applied_components >> component & 1) != 0) value += args.applied[component].at[point.index];
    return value;
}

// Loops over the rows of a block of points, and along each. On a GPU, neighbouring lanes take neighbouring points.
CONST int ROW_LANES = LANES == 1 || DIMENSIONS == 1 ? LANES : 2 * SIDE;
#define FOR_BLOCK(x, row, width, rows)                                                   \
    NO_UNROLL for (int row = lane() / ROW_LANES; row < (rows); row += LANES / ROW_LANES) \
        NO_UNROLL for (int x = lane() % ROW_LANES; x < (width); x += ROW_LANES)

// Electrostatic particles feel E on the nodes, with the shape of their charge, which conserves momentum.
FN void load_fields() {
    if (lane() == 0) tile_fields[COMPONENTS * FIELD_POINTS] = 0;
    FOR_LANES(point, 0, FIELD_POINTS) {
        int x = point % FIELD_SPAN, y = point / FIELD_SPAN % FIELD_SPAN, z = point / (FIELD_SPAN * FIELD_SPAN);
        real values[COMPONENTS];  // all are asked for before any is stored, so that their loads overlap
        UNROLL for (int c = 0; c < COMPONENTS; ++c) values[c] = field_at(c, x + 1, y + 1, z + 1);
        if (args.electrostatic != 0) {
            UNROLL for (int c = 0; c < DIMENSIONS; ++c) values[c] =
                (values[c] + field_at(c, x + int(c != 0), y + int(c != 1), z + int(c != 2))) / 2;
        }
        UNROLL for (int c = 0; c < COMPONENTS; ++c) tile_fields[field_index(c, x, y, z)] = values[c];
    }
}

// Adds the sums of j along axis a to the grid; or those of the charge, which stand in the place of jx.
FN void flush_sums(int a, int component) {
    int count_y = along(1, SUM_SPAN - int(a == 1)), count_z = along(2, SUM_SPAN - int(a == 2));
    FOR_BLOCK(x, row, SUM_SPAN - int(a == 0), count_y * count_z) {
        int y = row % count_y, z = row / count_y;
        int64 sum = sum_at(a == 0 ? sum_index(0, x, y, z) : a == 1 ? sum_index(1, y, z, x) : sum_index(2, z, x, y));
        if (sum == 0) continue;
        GridPoint point = grid_point(component, x, y, z);
        atomic_add_wide(args.sums[a].at[point.index], point.parity * args.gain * sum);
    }
}

#endif
