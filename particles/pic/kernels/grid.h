// Yee's grid, as kernels see it. Kernels work in units of c, the electron's mass and charge, and a cell's length in x.
//
// A component of E or j lies between the nodes along its own axis, and one of B along the other two. Index i then means
// i + 1/2. An axis that is not periodic has a conducting wall on its first and last node, beyond any absorbing layers.
#ifndef TRINE_PARTICLES_PIC_KERNELS_GRID_H
#define TRINE_PARTICLES_PIC_KERNELS_GRID_H

#include "compute/dialect/wide.h"

BEGIN_KERNEL_TYPES
CONST int COMPONENTS = 6;  // Ex, Ey, Ez, Bx, By, Bz
CONST int FIRST_MAGNETIC = 3;
CONST int SEGMENT_POINTS = 1024;

// An axis that the grid lacks is periodic, with one cell.
struct YeeGrid {
    int points[3];  // that are stored; x varies fastest
    int first[3];   // the node where the box begins
    int cells[3];   // of the box, where the particles are
    int periodic[3];
    int dimensions;
    int segments;  // the pieces of rows along x, of up to SEGMENT_POINTS each, that teams take
};

HOST_FN bool staggered(int component, int axis) { return (component % 3 == axis) == (component < FIRST_MAGNETIC); }
END_KERNEL_TYPES

#ifdef KERNEL_BODY
struct Segment {
    int y, z;
    int row;         // the index of its point with x = 0
    int first, end;  // along x
};

FN Segment segment_of(YeeGrid grid, int index) {
    int in_row = (grid.points[0] + SEGMENT_POINTS - 1) / SEGMENT_POINTS;
    int row = index / in_row, first = index % in_row * SEGMENT_POINTS;
    Segment segment = {row % grid.points[1], row / grid.points[1], row * grid.points[0], first,
                       min(first + SEGMENT_POINTS, grid.points[0])};
    return segment;
}

FN int stride_of(YeeGrid grid, int axis) { return (axis > 0 ? grid.points[0] : 1) * (axis > 1 ? grid.points[1] : 1); }

// The point before or after i on an axis. Beyond a wall, that is i itself.
FN int neighbour(YeeGrid grid, int axis, int i, int direction) {
    int last = grid.points[axis] - 1, next = i + direction;
    if (next >= 0 && next <= last) return next;
    return grid.periodic[axis] != 0 ? last - i : i;
}

FN bool on_wall(YeeGrid grid, int axis, int i) {
    return grid.periodic[axis] == 0 && (i == 0 || i == grid.points[axis] - 1);
}
#endif
#endif
