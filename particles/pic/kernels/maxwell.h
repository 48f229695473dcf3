// One of Maxwell's two curl equations: B -= dt curl E, or E += dt (curl B - j).
//
// In an absorbing layer, each derivative d across it becomes d + psi, where psi <- b psi + (b - 1) d, and
// b = exp(-sigma dt): the convolutional perfectly matched layer of Roden and Gedney (2000).
#ifndef TRINE_PARTICLES_PIC_KERNELS_MAXWELL_H
#define TRINE_PARTICLES_PIC_KERNELS_MAXWELL_H

#include "particles/pic/kernels/grid.h"

BEGIN_KERNEL_TYPES
// Both layers of one axis.
struct Absorber {
    CONST_PTR(real) decay;  // b, for each point across them
    PTR(real) psi[2];       // as the grid, with only those points along that axis
    int low, high;          // the points in the lower layer, and in the upper
};

struct MaxwellArgs {
    PTR(real) target[3];
    CONST_PTR(real) source[3];
    CONST_PTR(int64) current[3];
    Absorber absorbers[3];
    double courant[3];      // dt / dx
    double per_current[3];  // dt j, for a sum of 1
    YeeGrid grid;
    int electric, first_segment;
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
LARGE_ARGUMENTS(MaxwellArgs)

// The place across an axis's layers of point i, or -1.
FN int layer_point(int a, int i) {
    int into_high = i - (args.grid.points[a] - args.absorbers[a].high);
    return i < args.absorbers[a].low ? i : into_high >= 0 ? args.absorbers[a].low + into_high : -1;
}

FN real absorbed(int a, int which, int x, int y, int z, int across, real difference) {
    int thickness = args.absorbers[a].low + args.absorbers[a].high;
    int rows = a == 1 ? thickness : args.grid.points[1], columns = a == 0 ? thickness : args.grid.points[0];
    int at = ((a == 2 ? across : z) * rows + (a == 1 ? across : y)) * columns + (a == 0 ? across : x);
    real decay = args.absorbers[a].decay.at[across];
    real psi = decay * args.absorbers[a].psi[which].at[at] + (decay - 1) * difference;
    args.absorbers[a].psi[which].at[at] = psi;
    return difference + psi;
}

// E looks back for its differences and B forward, so "here minus neighbour" has the right sign for both. A `plain`
// point is in no layer and at neither end of its row.
FN void update(int x, Segment segment, bool electric, bool plain) {
    int here = segment.row + x, direction = electric ? -1 : 1;
    real increase[3] = {real(0), real(0), real(0)};
    bool grounded[3] = {false, false, false};
    UNROLL for (int a = 0; a < 3; ++a) {
        int b = (a + 1) % 3, c = (a + 2) % 3, i = a == 0 ? x : a == 1 ? segment.y : segment.z;
        int away = plain && a == 0 ? direction : neighbour(args.grid, a, i, direction) - i;
        int there = here + away * stride_of(args.grid, a);
        real of_b = args.source[b].at[here] - args.source[b].at[there];
        real of_c = args.source[c].at[here] - args.source[c].at[there];
        int across = plain ? -1 : layer_point(a, i);
        if (across >= 0) {
            of_b = absorbed(a, 0, x, segment.y, segment.z, across, of_b);
            of_c = absorbed(a, 1, x, segment.y, segment.z, across, of_c);
        }
        increase[c] += real(args.courant[a]) * of_b;
        increase[b] -= real(args.courant[a]) * of_c;
        if (!plain && electric && on_wall(args.grid, a, i)) {
            grounded[b] = grounded[c] = true;
            grounded[a] = grounded[a] || i > 0;  // it lies beyond the wall
        }
    }
    real updated[3];  // a store would hold back the loads after it
    UNROLL for (int a = 0; a < 3; ++a) {
        if (electric) increase[a] -= real(args.per_current[a]) * real(args.current[a].at[here]);
        updated[a] = args.target[a].at[here] + increase[a];
    }
    UNROLL for (int a = 0; a < 3; ++a) args.target[a].at[here] = grounded[a] ? real(0) : updated[a];
}

FN bool plain_along(int a, int i) { return layer_point(a, i) < 0 && !on_wall(args.grid, a, i); }

FN void run() {
    Segment segment = segment_of(args.grid, args.first_segment + team());
    int first_plain = segment.first, end_plain = segment.first;
    if (plain_along(1, segment.y) && plain_along(2, segment.z)) {
        first_plain = clamp(max(args.absorbers[0].low, 1), segment.first, segment.end);
        end_plain = clamp(args.grid.points[0] - max(args.absorbers[0].high, 1), first_plain, segment.end);
    }
    bool electric = args.electric != 0;
    if (electric) {
        FOR_LANES(x, first_plain, end_plain) update(x, segment, true, true);
    } else {
        FOR_LANES(x, first_plain, end_plain) update(x, segment, false, true);
    }
    FOR_LANES(i, segment.first, segment.end - (end_plain - first_plain)) {
        update(i < first_plain ? i : i + end_plain - first_plain, segment, electric, false);
    }
}
#endif
#endif
