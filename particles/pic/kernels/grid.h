// The staggered Yee grid, and the kernels' units: c = m_e = e = epsilon_0 = mu_0 = 1, and dx = 1 along x. So time is in
// dx / c, E in m_e c^2 / (e dx), B in m_e c / (e dx), and the unit of density has a skin depth c / omega_p of dx.
//
// The charge is on the nodes (cell corners). A component of E or j is staggered by half a cell along its own axis, and
// a component of B along the other two; index i then means i + 1/2. The box is where the particles are. Outside an
// absorbing end of it lies a perfectly matched layer (PML). An axis that is not periodic ends in perfectly conducting
// walls on its first and last stored nodes, behind any PML.
#ifndef TRINE_PARTICLES_PIC_KERNELS_GRID_H
#define TRINE_PARTICLES_PIC_KERNELS_GRID_H

#include "compute/dialect/wide.h"

BEGIN_KERNEL_TYPES
CONST int COMPONENTS = 6;  // Ex, Ey, Ez, Bx, By, Bz
CONST int FIRST_MAGNETIC = 3;
CONST int SEGMENT_POINTS = 1024;

// An axis that the grid lacks is periodic, with one cell.
struct YeeGrid {
    int points[3];  // stored along each axis, with the PML; x varies fastest
    int first[3];   // the node where the box begins
    int cells[3];   // of the box, where the particles are
    int periodic[3];
    int dimensions;
    int segments;  // in the whole grid. A segment is up to SEGMENT_POINTS of a row along x: one team's work
};

struct FieldArrays {
    CONST_PTR(real) components[COMPONENTS];
    int allocated, unused;  // a bit for each component. The others are zero
};

HOST_FN bool is_staggered(int component, int axis) { return (component % 3 == axis) == (component < FIRST_MAGNETIC); }

// The trapezoidal rule's weight along an axis: the fraction of the cell around point i that is inside the box.
HOST_FN float inside_fraction(YeeGrid grid, int component, int axis, int i) {
    int inside = i - grid.first[axis];
    int before = grid.periodic[axis] != 0 || is_staggered(component, axis) ? inside : inside - 1;
    uint cells = uint(grid.cells[axis]);
    return float(int(uint(inside) < cells) + int(uint(before) < cells)) / 2.0f;
}
END_KERNEL_TYPES

#ifdef KERNEL_BODY
struct Segment {
    int y, z;
    int row;         // the grid index of the row's point x = 0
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
