// A symmetric filter of nine points along one axis of a field. cherenkov_corrector.h gives its purpose and its weights.
#ifndef TRINE_PARTICLES_PIC_KERNELS_CHERENKOV_FILTER_H
#define TRINE_PARTICLES_PIC_KERNELS_CHERENKOV_FILTER_H

#include "particles/pic/kernels/grid.h"

BEGIN_KERNEL_TYPES
CONST int FILTER_REACH = 4;

struct CherenkovFilterArgs {
    CONST_PTR(real) unfiltered;
    PTR(real) filtered;
    float weights[FILTER_REACH];  // of the second differences over 1, 2, ... points
    YeeGrid grid;
    int axis, first_segment;
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
ARGUMENTS(CherenkovFilterArgs)

FN real filtered_at(int here, int i) {
    int stride = stride_of(args.grid, args.axis), before = i, after = i;
    real own = args.unfiltered.at[here], correction = 0;
    UNROLL for (int j = 0; j < FILTER_REACH; ++j) {
        before = neighbour(args.grid, args.axis, before, -1);
        after = neighbour(args.grid, args.axis, after, 1);
        correction += real(args.weights[j]) * ((args.unfiltered.at[here + (before - i) * stride] - own) +
                                               (args.unfiltered.at[here + (after - i) * stride] - own));
    }
    return own + correction;
}

FN void run() {
    Segment segment = segment_of(args.grid, args.first_segment + team());
    FOR_LANES(x, segment.first, segment.end) {
        args.filtered.at[segment.row + x] = filtered_at(segment.row + x, args.axis == 0   ? x
                                                                         : args.axis == 1 ? segment.y
                                                                                          : segment.z);
    }
}
#endif
#endif
