// Gives a fringe its share of each pixel's colour.
#ifndef TRINE_SPLATTING_SURFACES_JOIN_FRINGE_H
#define TRINE_SPLATTING_SURFACES_JOIN_FRINGE_H

#include "splatting/film.h"

BEGIN_KERNEL_TYPES
CONST int JOINED_PER_TEAM = 1024;

struct JoinFringeArgs {
    Film film;
    Fringe fringe;
    int pixels, unused;
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
ARGUMENTS(JoinFringeArgs)

FN void run() {
    FOR_LANES(i, team() * JOINED_PER_TEAM, min((team() + 1) * JOINED_PER_TEAM, args.pixels)) {
        float share = args.fringe.shares.at[i];
        if (share == 0.0f) continue;
        args.film.rgba.at[i] = pack_rgba((1.0f - share) * unpack_rgba(args.film.rgba.at[i]) +
                                         share * unpack_rgba(args.fringe.film.rgba.at[i]));
    }
}
#endif
#endif
