// One pass of the binomial filter (1, 2, 1) / 4 along one axis of the charge or the current. It uses the same image
// charges at walls as the deposit, so it commutes with the divergence, and charge stays conserved.
// No compensation pass follows.
#ifndef TRINE_PARTICLES_PIC_KERNELS_BINOMIAL_FILTER_H
#define TRINE_PARTICLES_PIC_KERNELS_BINOMIAL_FILTER_H

#include "particles/pic/kernels/grid.h"

BEGIN_KERNEL_TYPES
struct BinomialFilterArgs {
    CONST_PTR(int64) unfiltered;
    PTR(int64) smoothed;
    YeeGrid grid;
    int axis, staggered;  // whether the values are staggered along that axis
    int first_segment, unused;
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
ARGUMENTS(BinomialFilterArgs)

// A value on the nodes is odd about a wall, and so 0 on it. A staggered value is even about the wall.
FN int64 neighbour_value(int here, int i, int direction) {
    int axis = args.axis, j = neighbour(args.grid, axis, i, direction);
    if (on_wall(args.grid, axis, j)) {
        if (args.staggered == 0) return int64(0);
        if (j > 0) j = i;
    }
    return args.unfiltered.at[here + (j - i) * stride_of(args.grid, axis)];
}

// (before + 2 own + after) / 4, rounded, with no intermediate sum that could overflow.
FN int64 filtered(int64 before, int64 own, int64 after) {
    int64 remainders = (before & 3) + 2 * (own & 1) + (after & 3);
    return (before >> 2) + (own >> 1) + (after >> 2) + ((remainders + 2) >> 2);
}

FN void run() {
    Segment segment = segment_of(args.grid, args.first_segment + team());
    FOR_LANES(x, segment.first, segment.end) {
        int here = segment.row + x, i = args.axis == 0 ? x : args.axis == 1 ? segment.y : segment.z;
        int64 own = args.unfiltered.at[here];
        bool on_or_beyond_wall = on_wall(args.grid, args.axis, i) && (args.staggered == 0 || i > 0);
        args.smoothed.at[here] =
            on_or_beyond_wall ? own : filtered(neighbour_value(here, i, -1), own, neighbour_value(here, i, 1));
    }
}
#endif
#endif
