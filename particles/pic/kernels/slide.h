// Moves each row of an array back by one point, as the window moves on. It works on words, so on either precision.
#ifndef TRINE_PARTICLES_PIC_KERNELS_SLIDE_H
#define TRINE_PARTICLES_PIC_KERNELS_SLIDE_H

#include "compute/dialect/types.h"

BEGIN_KERNEL_TYPES
struct SlideArgs {
    PTR(uint) words;
    CONST_PTR(uint) incoming;  // each row's new last point, if `fed`; or else that is 0
    int row_words, point_words, fed, unused;
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
ARGUMENTS(SlideArgs)

FN void run() {
    int row = team() * args.row_words, kept = args.row_words - args.point_words;
    FOR_ROUNDS(i, kept) {
        uint word = i < kept ? args.words.at[row + i + args.point_words] : 0u;
        team_sync();
        if (i < kept) args.words.at[row + i] = word;
    }
    FOR_LANES(i, 0, args.point_words) {
        args.words.at[row + kept + i] = args.fed != 0 ? args.incoming.at[team() * args.point_words + i] : 0u;
    }
}
#endif
#endif
