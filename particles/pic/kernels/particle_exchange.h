// Packs the macroparticles that have left a rank's slab into a message, and unpacks those that another rank has sent.
// A packed particle is a record of its integer attributes and a record of its real ones, in the order of attributes.h.
#ifndef TRINE_PARTICLES_PIC_KERNELS_PARTICLE_EXCHANGE_H
#define TRINE_PARTICLES_PIC_KERNELS_PARTICLE_EXCHANGE_H

#include "particles/pic/kernels/tiles.h"

BEGIN_KERNEL_TYPES
CONST int PACK_PARTICLES = 0, UNPACK_PARTICLES = 1;
CONST int UNPACKED_PER_TEAM = 1024;

struct ParticleExchangeArgs {
    ParticleArrays set;       // to pack from, as advance.h has just written it; or to unpack into
    CONST_PTR(uint) offsets;  // [tile]: where the tile's range begins in the set. A last entry holds the total
    PTR(uint) counts;         // [tile]: the particles that end the step there
    PTR(int) integers;        // [record][integers_each]
    PTR(real) reals;          // [record][reals_each]
    PTR(int) outgoing;        // counts the particles found. Those beyond `records` wait for another launch
    Tiling tiling;
    int stage;
    int records;  // the capacity when packing, and the number to unpack
    int integers_each, reals_each;
    int first;  // the first tile to search, or the index in the set of the first unpacked particle
    int teams_per_tile;
    int ghost_cell;  // along the last axis, the index of the cells just outside the slab
    int unused;
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
LARGE_ARGUMENTS(ParticleExchangeArgs)

int next_integer, next_real;  // where this lane is in the two records

FN void seek_record(int record) {
    next_integer = record * args.integers_each;
    next_real = record * args.reals_each;
}

FN void pack_int(int value) { args.integers.at[next_integer++] = value; }
FN void pack_uint(uint value) { pack_int(int(value)); }
FN void pack_real(real value) { args.reals.at[next_real++] = value; }
FN int unpack_int() { return args.integers.at[next_integer++]; }
FN uint unpack_uint() { return uint(unpack_int()); }
FN real unpack_real() { return args.reals.at[next_real++]; }

#define PACK_SCALAR(type, name) pack_##type(args.set.name.at[i]);
#define PACK_VECTOR(type, name, components)                        \
    UNROLL for (int a = 0; a < 3; ++a) {                           \
        if (a < (components)) pack_##type(args.set.name[a].at[i]); \
    }
FN void pack_particle(int i, int record) {
    seek_record(record);
    PARTICLE_ARRAYS(PACK_SCALAR, PACK_VECTOR, args.tiling.dimensions)
    ASSERT(next_integer == (record + 1) * args.integers_each && next_real == (record + 1) * args.reals_each);
}

#define UNPACK_SCALAR(type, name) args.set.name.at[i] = unpack_##type();
#define UNPACK_VECTOR(type, name, components)                           \
    UNROLL for (int a = 0; a < 3; ++a) {                                \
        if (a < (components)) args.set.name[a].at[i] = unpack_##type(); \
    }
FN void unpack_particle(int record, int i) {
    seek_record(record);
    PARTICLE_ARRAYS(UNPACK_SCALAR, UNPACK_VECTOR, args.tiling.dimensions)
}

// A packed particle is removed from this rank as if it had been absorbed.
FN void pack_outgoing(int tile, int team_in_tile) {
    int dimensions = args.tiling.dimensions, end = int(args.offsets.at[tile + 1]);
    for (int i = int(args.offsets.at[tile]) + team_in_tile * LANES + lane(); i < end;
         i += args.teams_per_tile * LANES) {
        int code = args.set.cell.at[i];
        if (code < 0 || decode_cell(args.tiling, code, dimensions - 1) != args.ghost_cell) continue;
        int record = atomic_add(args.outgoing.at[0], 1);
        if (record >= args.records) continue;
        pack_particle(i, record);
        args.set.cell.at[i] = NOWHERE;
        atomic_add(args.counts.at[code >> (TILE_SIDE_BITS(dimensions) * dimensions)], ~0u);  // subtracts 1
    }
}

FN void run() {
    if (args.stage == PACK_PARTICLES) {
        pack_outgoing(args.first + team() / args.teams_per_tile, team() % args.teams_per_tile);
    } else {
        int first = team() * UNPACKED_PER_TEAM, end = min(first + UNPACKED_PER_TEAM, args.records);
        for (int record = first + lane(); record < end; record += LANES) unpack_particle(record, args.first + record);
    }
}
#endif
#endif
