// The finite-difference time-domain (FDTD) update on the Yee grid. One launch advances one curl equation:
//
//     Faraday's law   B -= dt curl E          Ampere's law   E += dt (curl B - j)
//
// Absorbing boundaries are the convolutional perfectly matched layer (PML, or CPML) of Roden and Gedney (2000). There,
// each difference d along the layer's normal becomes d + psi, where psi <- b psi + (b - 1) d and b = exp(-sigma dt).
// That is the CPML with kappa = 1 and alpha = 0. maxwell.cpp has the profile of sigma. B's two half steps around a
// whole step share one E, and so one psi. Updating it twice would stretch B unlike E, and reflect 1% of a long wave's
// field.
#ifndef TRINE_PARTICLES_PIC_KERNELS_FDTD_H
#define TRINE_PARTICLES_PIC_KERNELS_FDTD_H

#include "particles/pic/kernels/grid.h"

BEGIN_KERNEL_TYPES
// The PML at both ends of one axis.
struct PmlAxis {
    CONST_PTR(real) decay;  // b, for each point through the lower layer and then the upper
    PTR(real) psi[2];  // for the two transverse components: grid arrays with only the layers' points along the axis
    int low, high;     // the points in the lower layer, and in the upper
};

struct FdtdArgs {
    PTR(real) target[3];        // E or B
    CONST_PTR(real) source[3];  // B or E, whose curl is taken
    CONST_PTR(int64) current[3];
    PmlAxis pml[3];
    double courant[3];       // c dt / dx, where dt is this launch's step
    double current_unit[3];  // the dt j that a fixed-point value of 1 stands for
    YeeGrid grid;
    int electric;  // 1 for Ampere's law, and 0 for Faraday's
    int first_segment, updates_psi, unused;
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
LARGE_ARGUMENTS(FdtdArgs)

// The index of point i among the PML's points along axis a, or -1 if it is outside the PML.
FN int pml_index(int a, int i) {
    int into_high = i - (args.grid.points[a] - args.pml[a].high);
    return i < args.pml[a].low ? i : into_high >= 0 ? args.pml[a].low + into_high : -1;
}

// Updates psi for transverse component 0 or 1 of axis a, and returns d + psi.
FN real pml_difference(int a, int component, int x, int y, int z, int depth_index, real difference) {
    int thickness = args.pml[a].low + args.pml[a].high;
    int rows = a == 1 ? thickness : args.grid.points[1], columns = a == 0 ? thickness : args.grid.points[0];
    int at = ((a == 2 ? depth_index : z) * rows + (a == 1 ? depth_index : y)) * columns + (a == 0 ? depth_index : x);
    if (args.updates_psi == 0) return difference + args.pml[a].psi[component].at[at];
    real decay = args.pml[a].decay.at[depth_index];
    real psi = decay * args.pml[a].psi[component].at[at] + (decay - 1) * difference;
    args.pml[a].psi[component].at[at] = psi;
    return difference + psi;
}

// E takes backward differences and B forward ones, so "here minus neighbour" has the right sign in both laws. An
// `interior` point is outside the PML, off the walls, and at neither end of its row, and so needs no branch.
FN void update(int x, Segment segment, bool electric, bool interior) {
    int here = segment.row + x, direction = electric ? -1 : 1;
    real increment[3] = {real(0), real(0), real(0)};
    bool is_held[3] = {false, false, false};
    UNROLL for (int a = 0; a < 3; ++a) {
        int b = (a + 1) % 3, c = (a + 2) % 3, i = a == 0 ? x : a == 1 ? segment.y : segment.z;
        int offset = interior && a == 0 ? direction : neighbour(args.grid, a, i, direction) - i;
        int there = here + offset * stride_of(args.grid, a);
        real difference_b = args.source[b].at[here] - args.source[b].at[there];
        real difference_c = args.source[c].at[here] - args.source[c].at[there];
        int depth_index = interior ? -1 : pml_index(a, i);
        if (depth_index >= 0) {
            difference_b = pml_difference(a, 0, x, segment.y, segment.z, depth_index, difference_b);
            difference_c = pml_difference(a, 1, x, segment.y, segment.z, depth_index, difference_c);
        }
        increment[c] += real(args.courant[a]) * difference_b;
        increment[b] -= real(args.courant[a]) * difference_c;
        // A wall holds its tangential E. At the upper wall, the points that are staggered along a lie outside.
        if (!interior && on_wall(args.grid, a, i)) {
            is_held[a] = is_held[a] || (electric && i > 0);
            is_held[b] = is_held[b] || electric || i > 0;
            is_held[c] = is_held[c] || electric || i > 0;
        }
    }
    real updated[3];  // a store would hold back the loads after it
    UNROLL for (int a = 0; a < 3; ++a) {
        if (electric) increment[a] -= real(args.current_unit[a]) * real(args.current[a].at[here]);
        updated[a] = args.target[a].at[here] + (is_held[a] ? real(0) : increment[a]);
    }
    UNROLL for (int a = 0; a < 3; ++a) args.target[a].at[here] = updated[a];
}

FN bool interior_along(int a, int i) { return pml_index(a, i) < 0 && !on_wall(args.grid, a, i); }

FN void run() {
    Segment segment = segment_of(args.grid, args.first_segment + team());
    int first_interior = segment.first, end_interior = segment.first;
    if (interior_along(1, segment.y) && interior_along(2, segment.z)) {
        first_interior = clamp(max(args.pml[0].low, 1), segment.first, segment.end);
        end_interior = clamp(args.grid.points[0] - max(args.pml[0].high, 1), first_interior, segment.end);
    }
    bool electric = args.electric != 0;
    if (electric) {
        FOR_LANES(x, first_interior, end_interior) update(x, segment, true, true);
    } else {
        FOR_LANES(x, first_interior, end_interior) update(x, segment, false, true);
    }
    FOR_LANES(i, segment.first, segment.end - (end_interior - first_interior)) {
        update(i < first_interior ? i : i + end_interior - first_interior, segment, electric, false);
    }
}
#endif
#endif
