// Copies the particles that have left their tile, or are new, to the tile that they are now in. See tiles.h.
// It also copies out a sample: those whose id has a small hash, and so the same ones at every step.
#ifndef TRINE_PARTICLES_PIC_KERNELS_MIGRATE_H
#define TRINE_PARTICLES_PIC_KERNELS_MIGRATE_H

#include "compute/kernels/hash.h"
#include "particles/pic/kernels/tiles.h"

BEGIN_KERNEL_TYPES
CONST int PLACE_LEAVERS = 0, COUNT_NEWCOMERS = 1, PLACE_NEWCOMERS = 2, TAKE_SAMPLE = 3;
CONST int NEWCOMERS_PER_TEAM = 1024;

struct MigrateArgs {
    TileLists lists;  // newcomers stand in place of the first set
    PTR(uint) counts;
    int stage, newcomers, dimensions;
    uint highest_hash;  // of a sample, whose size goes to counts[0]
    int room, unused;
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
LARGE_ARGUMENTS(MigrateArgs)

// All of it is read first, since a store would hold back the loads after it.
FN void copy_particle(int from, int to) {
    int cell = args.lists.sets[0].cell.at[from];
    uint id = args.lists.sets[0].id.at[from];
    real weight = args.lists.sets[0].weight.at[from], fraction[3], u[3];
    UNROLL for (int a = 0; a < 3; ++a) {
        fraction[a] = a < args.dimensions ? args.lists.sets[0].fraction[a].at[from] : real(0);
        u[a] = args.lists.sets[0].u[a].at[from];
    }

    args.lists.sets[1].cell.at[to] = cell;
    args.lists.sets[1].id.at[to] = id;
    args.lists.sets[1].weight.at[to] = weight;
    UNROLL for (int a = 0; a < 3; ++a) {
        if (a < args.dimensions) args.lists.sets[1].fraction[a].at[to] = fraction[a];
        args.lists.sets[1].u[a].at[to] = u[a];
    }
}

FN void take_sample(int first, int end) {
    for (int i = first + lane(); i < end; i += LANES) {
        if (multiply_xorshift_hash(args.lists.sets[0].id.at[i]) > args.highest_hash) continue;
        int place = int(atomic_add(args.counts.at[0], 1u));
        if (place < args.room) copy_particle(i, place);
    }
}

FN void run() {
    int home = NOWHERE, first = team() * NEWCOMERS_PER_TEAM, end = min(first + NEWCOMERS_PER_TEAM, args.newcomers);
    if (args.stage == TAKE_SAMPLE) {
        take_sample(first, end);
        return;
    }
    if (args.stage == PLACE_LEAVERS) {
        home = team() / args.lists.slices;
        int begin = int(args.lists.begins[0].at[home]), count = int(args.lists.begins[0].at[home + 1]) - begin;
        int share = (count + args.lists.slices - 1) / args.lists.slices;
        first = begin + team() % args.lists.slices * share;
        end = min(first + share, begin + count);
    }
    PTR(int) cells = args.lists.sets[0].cell;
    int tile_bits = args.lists.tile_bits;
    FOR_LANES(i, first, end) {
        int tile = cells.at[i] >> tile_bits;
        if (tile == home || tile == NOWHERE) continue;
        if (args.stage == COUNT_NEWCOMERS) {
            atomic_add(args.counts.at[tile], 1u);
        } else {
            int earlier = atomic_add(args.lists.arrivals.at[tile], 1);
            copy_particle(i, int(args.lists.begins[1].at[tile + 1]) - 1 - earlier);
        }
    }
}
#endif
#endif
