// A pass of the filter (1, 2, 1) / 4 along one axis of the charge or the current. It takes the walls' images as the
// deposit does, so it commutes with the divergence, and charge stays conserved.
#ifndef TRINE_PARTICLES_PIC_KERNELS_BINOMIAL_H
#define TRINE_PARTICLES_PIC_KERNELS_BINOMIAL_H

#include "particles/pic/kernels/grid.h"

BEGIN_KERNEL_TYPES
struct BinomialArgs {
    CONST_PTR(int64) rough;
    PTR(int64) smoothed;
    YeeGrid grid;
    int axis, between;  // whether the values lie between the nodes along it
    int first_segment, unused;
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
ARGUMENTS(BinomialArgs)

FN int64 beside(int here, int i, int direction) {
    int axis = args.axis, j = neighbour(args.grid, axis, i, direction);
    if (on_wall(args.grid, axis, j)) {
        if (args.between == 0) return int64(0);
        if (j > 0) j = i;
    }
    return args.rough.at[here + (j - i) * stride_of(args.grid, axis)];
}

// Without a sum that could overflow.
FN int64 filtered(int64 before, int64 own, int64 after) {
    int64 remainders = (before & 3) + 2 * (own & 1) + (after & 3);
    return (before >> 2) + (own >> 1) + (after >> 2) + ((remainders + 2) >> 2);
}

FN void run() {
    Segment segment = segment_of(args.grid, args.first_segment + team());
    FOR_LANES(x, segment.first, segment.end) {
        int here = segment.row + x, i = args.axis == 0 ? x : args.axis == 1 ? segment.y : segment.z;
        int64 own = args.rough.at[here];
        bool kept = on_wall(args.grid, args.axis, i) && (args.between == 0 || i > 0);
        args.smoothed.at[here] = kept ? own : filtered(beside(here, i, -1), own, beside(here, i, 1));
    }
}
#endif
#endif
