// Packs the particles that have left a rank's slab, and unpacks those that have come from another's.
#ifndef TRINE_PARTICLES_PIC_KERNELS_FERRY_H
#define TRINE_PARTICLES_PIC_KERNELS_FERRY_H

#include "particles/pic/kernels/tiles.h"

BEGIN_KERNEL_TYPES
CONST int EMBARK = 0, DISEMBARK = 1;
CONST int PASSENGER_LABELS = 2, PASSENGER_VALUES = 7;  // cell and id; fraction, u and weight
CONST int PASSENGERS_PER_TEAM = 1024;

struct FerryArgs {
    ParticleArrays set;      // that a pass has just written, or that takes the newcomers
    CONST_PTR(uint) begins;  // of its tiles
    PTR(uint) counts;        // of the particles that end in each tile
    PTR(int) labels;         // [passenger][label]
    PTR(real) values;        // [passenger][value]
    PTR(int) wanted;         // counts those that would embark. Any beyond `seats` stay for another launch
    Tiling tiling;
    int stage, seats;
    int first;         // the tile that the first team searches, or the place of the first newcomer
    int slices;        // the teams that share a tile
    int foreign_cell;  // along the last axis: the one that lies just beyond the slab
    int unused;
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
LARGE_ARGUMENTS(FerryArgs)

FN void take_seat(int i, int seat) {
    args.labels.at[seat * PASSENGER_LABELS] = args.set.cell.at[i];
    args.labels.at[seat * PASSENGER_LABELS + 1] = int(args.set.id.at[i]);
    UNROLL for (int a = 0; a < 3; ++a) {
        real fraction = 0;
        if (a < args.tiling.dimensions) fraction = args.set.fraction[a].at[i];
        args.values.at[seat * PASSENGER_VALUES + a] = fraction;
        args.values.at[seat * PASSENGER_VALUES + 3 + a] = args.set.u[a].at[i];
    }
    args.values.at[seat * PASSENGER_VALUES + 6] = args.set.weight.at[i];
}

FN void leave_seat(int seat, int i) {
    args.set.cell.at[i] = args.labels.at[seat * PASSENGER_LABELS];
    args.set.id.at[i] = uint(args.labels.at[seat * PASSENGER_LABELS + 1]);
    UNROLL for (int a = 0; a < 3; ++a) {
        if (a < args.tiling.dimensions) args.set.fraction[a].at[i] = args.values.at[seat * PASSENGER_VALUES + a];
        args.set.u[a].at[i] = args.values.at[seat * PASSENGER_VALUES + 3 + a];
    }
    args.set.weight.at[i] = args.values.at[seat * PASSENGER_VALUES + 6];
}

// One that embarks is left behind as if it had been absorbed.
FN void embark(int tile, int slice) {
    int dimensions = args.tiling.dimensions, end = int(args.begins.at[tile + 1]);
    for (int i = int(args.begins.at[tile]) + slice * LANES + lane(); i < end; i += args.slices * LANES) {
        int code = args.set.cell.at[i];
        if (code == NOWHERE || decode_cell(args.tiling, code, dimensions - 1) != args.foreign_cell) continue;
        int seat = atomic_add(args.wanted.at[0], 1);
        if (seat >= args.seats) continue;
        take_seat(i, seat);
        args.set.cell.at[i] = NOWHERE;
        atomic_add(args.counts.at[code >> (TILE_SIDE_BITS(dimensions) * dimensions)], ~0u);
    }
}

FN void run() {
    if (args.stage == EMBARK) {
        embark(args.first + team() / args.slices, team() % args.slices);
    } else {
        int first = team() * PASSENGERS_PER_TEAM;
        FOR_LANES(seat, first, min(first + PASSENGERS_PER_TEAM, args.seats)) leave_seat(seat, args.first + seat);
    }
}
#endif
#endif
