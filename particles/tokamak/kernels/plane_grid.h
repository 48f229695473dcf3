// A uniform grid in the poloidal plane, for the flux's spline and for look-up tables.
#ifndef TRINE_PARTICLES_TOKAMAK_KERNELS_PLANE_GRID_H
#define TRINE_PARTICLES_TOKAMAK_KERNELS_PLANE_GRID_H

#include "compute/dialect/types.h"

BEGIN_KERNEL_TYPES
/// Cells are numbered with x fastest.
struct PlaneGrid {
    vec2 corner, cells_per_length;
    int columns, rows;
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
struct GridCell {
    int index;
    float s, t;    // the position within the cell, from 0 to 1
    float inside;  // 0 for a point beyond the grid, which gets the nearest cell, and otherwise 1
};

FN GridCell cell_of(PlaneGrid grid, float x, float z) {
    float s = (x - grid.corner.x) * grid.cells_per_length.x, t = (z - grid.corner.y) * grid.cells_per_length.y;
    float near_s = clamp(s, 0.0f, float(grid.columns)), near_t = clamp(t, 0.0f, float(grid.rows));
    int column = clamp(int(near_s), 0, grid.columns - 1), row = clamp(int(near_t), 0, grid.rows - 1);
    GridCell cell = {row * grid.columns + column, near_s - float(column), near_t - float(row),
                     abs(s - near_s) + abs(t - near_t) == 0.0f ? 1.0f : 0.0f};
    return cell;
}
#endif
#endif
