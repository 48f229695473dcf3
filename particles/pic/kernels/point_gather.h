// Linear interpolation of E and B from the Yee grid to one position, straight from device memory.
#ifndef TRINE_PARTICLES_PIC_KERNELS_POINT_GATHER_H
#define TRINE_PARTICLES_PIC_KERNELS_POINT_GATHER_H

#include "particles/pic/kernels/particle_range.h"

#ifdef KERNEL_BODY
// The two stored points around a position along one axis, as offsets in a grid array, and the second one's weight.
struct Bracket {
    int lower, upper;
    real share;
};

FN Bracket bracket_along(YeeGrid grid, int axis, bool staggered, CellPosition position) {
    Bracket bracket = {0, 0, real(0)};
    if (axis >= grid.dimensions) return bracket;
    real share = real(position.fraction[axis]) - (staggered ? real(0.5) : real(0));
    int points = grid.points[axis], lower = grid.first[axis] + position.cell[axis] - int(share < 0);
    int last = points - 1 - int(staggered), stride = stride_of(grid, axis);
    bool wraps = grid.periodic[axis] != 0;
    bracket.lower = (wraps ? (lower + points) % points : clamp(lower, 0, last)) * stride;
    bracket.upper = (wraps ? (lower + 1) % points : min(lower + 1, last)) * stride;
    bracket.share = share < 0 ? share + 1 : share;
    return bracket;
}

struct PointStencil {
    Bracket nodes[3], staggered[3];
    int rows;  // along x, that it covers
};

FN PointStencil stencil_at(YeeGrid grid, CellPosition position) {
    PointStencil stencil;
    UNROLL for (int a = 0; a < 3; ++a) {
        stencil.nodes[a] = bracket_along(grid, a, false, position);
        stencil.staggered[a] = bracket_along(grid, a, true, position);
    }
    stencil.rows = 1 << (grid.dimensions - 1);
    return stencil;
}

FN real component_at(FieldArrays fields, int component, PointStencil stencil) {
    if ((fields.allocated >> component & 1) == 0) return real(0);
    Bracket x = is_staggered(component, 0) ? stencil.staggered[0] : stencil.nodes[0];
    Bracket y = is_staggered(component, 1) ? stencil.staggered[1] : stencil.nodes[1];
    Bracket z = is_staggered(component, 2) ? stencil.staggered[2] : stencil.nodes[2];
    CONST_PTR(real) values = fields.components[component];
    real sum = 0;
    for (int corner = 0; corner < stencil.rows; ++corner) {
        bool up_y = (corner & 1) != 0, up_z = (corner & 2) != 0;
        int row = (up_y ? y.upper : y.lower) + (up_z ? z.upper : z.lower);
        sum += (up_y ? y.share : 1 - y.share) * (up_z ? z.share : 1 - z.share) *
               ((1 - x.share) * values.at[row + x.lower] + x.share * values.at[row + x.upper]);
    }
    return sum;
}

FN real3 electric_at(FieldArrays fields, PointStencil stencil) {
    return real3(component_at(fields, 0, stencil), component_at(fields, 1, stencil), component_at(fields, 2, stencil));
}

FN real3 magnetic_at(FieldArrays fields, PointStencil stencil) {
    return real3(component_at(fields, 3, stencil), component_at(fields, 4, stencil), component_at(fields, 5, stencil));
}
#endif
#endif
