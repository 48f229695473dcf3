// Particle migration between tiles: step 3 of the sort in tiles.h. It copies particles from sets[0] to the end of their
// tile's range in sets[1]. They are either outgoing from their old tile, or injected by loading or another rank.
//
// TAKE_SAMPLE instead copies out the particles whose id has a small hash, and so the same ones at every step.
#ifndef TRINE_PARTICLES_PIC_KERNELS_MIGRATE_H
#define TRINE_PARTICLES_PIC_KERNELS_MIGRATE_H

#include "compute/kernels/hash.h"
#include "particles/pic/kernels/tiles.h"

BEGIN_KERNEL_TYPES
CONST int PLACE_OUTGOING = 0, COUNT_INJECTED = 1, PLACE_INJECTED = 2, TAKE_SAMPLE = 3;
CONST int MIGRANTS_PER_TEAM = 1024;

struct MigrateArgs {
    TileBins bins;     // for the stages of injected particles, sets[0] holds those, unsorted
    PTR(uint) counts;  // [tile]; or for TAKE_SAMPLE, the sample's size
    int stage;
    int count;  // of the particles in sets[0], for every stage but PLACE_OUTGOING
    int dimensions;
    uint max_hash;  // of an id in the sample
    int sample_capacity, unused;
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
LARGE_ARGUMENTS(MigrateArgs)

// The whole particle is loaded first, since a store would hold back the loads after it.
FN void copy_particle(int from, int to) {
    store_particle(args.bins.sets[1], to, args.dimensions, load_particle(args.bins.sets[0], from, args.dimensions));
}

FN void take_sample(int first, int end) {
    for (int i = first + lane(); i < end; i += LANES) {
        if (multiply_xorshift_hash(args.bins.sets[0].id.at[i]) > args.max_hash) continue;
        int slot = int(atomic_add(args.counts.at[0], 1u));
        if (slot < args.sample_capacity) copy_particle(i, slot);
    }
}

FN void run() {
    int old_tile = NOWHERE, first = team() * MIGRANTS_PER_TEAM, end = min(first + MIGRANTS_PER_TEAM, args.count);
    if (args.stage == TAKE_SAMPLE) {
        take_sample(first, end);
        return;
    }
    if (args.stage == PLACE_OUTGOING) {
        old_tile = team() / args.bins.teams_per_tile;
        int begin = int(args.bins.offsets[0].at[old_tile]), count = int(args.bins.offsets[0].at[old_tile + 1]) - begin;
        int per_team = (count + args.bins.teams_per_tile - 1) / args.bins.teams_per_tile;
        first = begin + team() % args.bins.teams_per_tile * per_team;
        end = min(first + per_team, begin + count);
    }
    PTR(int) cells = args.bins.sets[0].cell;
    int tile_bits = args.bins.tile_bits;
    FOR_LANES(i, first, end) {
        int tile = cells.at[i] >> tile_bits;
        if (tile == old_tile || tile == NOWHERE) continue;
        if (args.stage == COUNT_INJECTED) {
            atomic_add(args.counts.at[tile], 1u);
        } else {
            int earlier = atomic_add(args.bins.incoming.at[tile], 1);
            int slot = int(args.bins.offsets[1].at[tile + 1]) - 1 - earlier;
            ASSERT(slot >= int(args.bins.offsets[1].at[tile]));
            copy_particle(i, slot);
        }
    }
}
#endif
#endif
