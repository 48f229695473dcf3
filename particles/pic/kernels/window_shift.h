// Shifts each row of a grid array by one point towards -x, as the moving window advances a cell. A team takes a row.
// It copies 32-bit words, and so works on either precision.
#ifndef TRINE_PARTICLES_PIC_KERNELS_WINDOW_SHIFT_H
#define TRINE_PARTICLES_PIC_KERNELS_WINDOW_SHIFT_H

#include "compute/dialect/types.h"

BEGIN_KERNEL_TYPES
struct WindowShiftArgs {
    PTR(uint) words;
    CONST_PTR(uint) incoming;  // each row's new last point. Without it, that point becomes 0
    int row_words, point_words, has_incoming, unused;
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
ARGUMENTS(WindowShiftArgs)

FN void run() {
    int row = team() * args.row_words, kept = args.row_words - args.point_words;
    FOR_ROUNDS(i, kept) {
        uint word = i < kept ? args.words.at[row + i + args.point_words] : 0u;
        team_sync();
        if (i < kept) args.words.at[row + i] = word;
    }
    FOR_LANES(i, 0, args.point_words) {
        args.words.at[row + kept + i] = args.has_incoming != 0 ? args.incoming.at[team() * args.point_words + i] : 0u;
    }
}
#endif
#endif
