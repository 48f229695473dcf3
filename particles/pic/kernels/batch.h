// The batch: the macroparticles that a lane is advancing. A GPU thread takes one, and the CPU takes 16, for SIMD.
#ifndef TRINE_PARTICLES_PIC_KERNELS_BATCH_H
#define TRINE_PARTICLES_PIC_KERNELS_BATCH_H

#include "particles/pic/kernels/tile_memory.h"

CONST int BATCH = LANES > 1 ? 1 : 16;

OWNED int valid[BATCH];                   // 0 for an empty slot, which is computed like the others and then dropped
OWNED int absorbed[BATCH];                // 0, or 1 + the index of the boundary, 2 * axis + end
OWNED int batch_cell[DIMENSIONS][BATCH];  // relative to the tile's origin

// The attributes of attributes.h: batch_fraction[axis][k], batch_u[axis][k], batch_weight[k] and so on.
#define BATCH_SCALAR(type, name) OWNED type batch_##name[BATCH];
#define BATCH_VECTOR(type, name, components) OWNED type batch_##name[components][BATCH];
PARTICLE_ATTRIBUTES(BATCH_SCALAR, BATCH_VECTOR, DIMENSIONS)

// Between slot k of the batch and index i of the arrays.
#define LOAD_BATCH_SCALAR(type, name) batch_##name[k] = from.name.at[i];
#define LOAD_BATCH_VECTOR(type, name, components) \
    UNROLL for (int a = 0; a < (components); ++a) batch_##name[a][k] = from.name[a].at[i];
#define STORE_BATCH_SCALAR(type, name) to.name.at[i] = batch_##name[k];
#define STORE_BATCH_VECTOR(type, name, components) \
    UNROLL for (int a = 0; a < (components); ++a) to.name[a].at[i] = batch_##name[a][k];

FN real u_component(int a, int k) { return real(args.base_u[a]) + batch_u[a][k]; }
FN real3 momentum_of(int k) { return real3(u_component(0, k), u_component(1, k), u_component(2, k)); }

// Loads a set's particles from index `first`. A slot is valid if it comes before `end` and has not left the tile.
FN void load_batch(int set, int first, int end, int tile) {
    ParticleArrays from = args.bins.sets[set];
    FOR_OWNED(k, BATCH) {
        int i = min(first + k, end - 1), code = from.cell.at[i];
        valid[k] = int(first + k < end && code >> (TILE_BITS_PER_AXIS * DIMENSIONS) == tile);
        absorbed[k] = 0;
        UNROLL for (int a = 0; a < DIMENSIONS; ++a) {
            batch_cell[a][k] = code >> (a * TILE_BITS_PER_AXIS) & (TILE_SIDE - 1);
        }
        PARTICLE_ATTRIBUTES(LOAD_BATCH_SCALAR, LOAD_BATCH_VECTOR, DIMENSIONS)
    }
}

// The code of a particle's cell after periodic wrapping and the moving window's shift, or else of its exit.
FN int final_cell(int k) {
    int at[3] = {0, 0, 0};
    UNROLL for (int a = 0; a < DIMENSIONS; ++a) {
        int cells = args.grid.cells[a];
        at[a] = tile_origin[a] + batch_cell[a][k];
        if (at[a] < 0) at[a] = cells - 1 - (-1 - at[a]) % cells;
        if (at[a] >= cells) at[a] %= cells;
    }
    at[0] -= args.window_shift;
    return absorbed[k] != 0 || at[0] < 0 ? exit_code(max(absorbed[k] - 1, 0))
                                         : encode_cell(args.tiling, at[0], at[1], at[2]);
}

// Reserves slots at the front of the tile's new range for the warp's valid particles. Returns this lane's first.
FN int reserve_retained(int tile) {
    int count = 0, reserved = 0;
    FOR_OWNED(k, BATCH) count += valid[k];
    int below = warp_prefix(count);
    if (warp_lane() == WARP - 1) reserved = atomic_add(args.bins.retained.at[tile], below + count);
    return warp_read(reserved, WARP - 1) + below;
}

// Writes the batch to sets[1] from index `first`, and counts each outgoing particle in its new tile. Returns how many
// stay in this tile.
FN int store_batch(int first, int tile) {
    int codes[BATCH];  // NOWHERE unless the particle is still in the tile: the common case, which vectorises
    FOR_ROW(k, BATCH) {
        int code = tile << (TILE_BITS_PER_AXIS * DIMENSIONS), stays = int(absorbed[k] == 0);
        UNROLL for (int a = 0; a < DIMENSIONS; ++a) {
            int at = batch_cell[a][k] - (a == 0 ? args.window_shift : 0);
            stays &= int(uint(at) < uint(min(TILE_SIDE, args.grid.cells[a] - tile_origin[a])));
            code += at * (1 << (a * TILE_BITS_PER_AXIS));
        }
        codes[k] = stays != 0 ? code : NOWHERE;
    }
    ParticleArrays to = args.bins.sets[1];
    int i = first, stay_count = 0;
    FOR_OWNED(k, BATCH) {
        if (valid[k] == 0) continue;
        int code = codes[k] != NOWHERE ? codes[k] : final_cell(k), new_tile = code >> (TILE_BITS_PER_AXIS * DIMENSIONS);
        stay_count += int(new_tile == tile);
        if (new_tile != tile && code >= 0) atomic_add(args.counts.at[new_tile], 1u);
        ASSERT(i < int(args.bins.offsets[1].at[tile + 1]));
        to.cell.at[i] = code;
        PARTICLE_ATTRIBUTES(STORE_BATCH_SCALAR, STORE_BATCH_VECTOR, DIMENSIONS)
        ++i;
    }
    return stay_count;
}

#endif
