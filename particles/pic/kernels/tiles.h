// Particles, listed by the tile of cells that they are in.
//
// A species has two sets of arrays. A step reads one and writes the other, so it sorts at no further cost:
//
//   1. A tile's particles are written to the tile's own range, wherever they have gone, and are counted where they
//   went.
//   2. A scan of those counts gives each tile its next range, in the other set.
//   3. The few that have left are copied to the end of their new tile's next range. They are its arrivals.
//   4. The next step takes a tile's stayers from its old range, and packs them at the front of the next one. It moves
//      the arrivals where they lie.
#ifndef TRINE_PARTICLES_PIC_KERNELS_TILES_H
#define TRINE_PARTICLES_PIC_KERNELS_TILES_H

#include "compute/dialect/wide.h"

BEGIN_KERNEL_TYPES
CONST int NOWHERE = -1;  // the cell of a particle that has been absorbed

// A tile is 2^bits cells along each axis.
#define TILE_SIDE_BITS(dimensions) ((dimensions) == 1 ? 6 : (dimensions) == 2 ? 4 : 2)

struct ParticleArrays {
    PTR(int) cell;          // its tile's index, followed by the bits of its cell's z, y and x in the tile
    PTR(real) fraction[3];  // of the way across its cell, from 0 to 1 inclusive
    PTR(real) u[3];         // gamma v
    PTR(real) weight;       // as a share of the species' greatest
    PTR(uint) id;
};

struct Tiling {
    int tiles[3];
    int dimensions;
};

struct TileLists {
    ParticleArrays sets[2];      // the one that was written last, and the next
    CONST_PTR(uint) begins[2];   // of each tile's range in them, and the end of the last
    PTR(int) arrivals, stayers;  // how many have been put in each tile's next range
    int slices;                  // the teams that share a tile
    int tile_bits;               // of a particle's cell, below its tile's
};

HOST_FN int encode_cell(Tiling tiling, int x, int y, int z) {
    int bits = TILE_SIDE_BITS(tiling.dimensions), mask = (1 << bits) - 1;
    int tile = (x >> bits) + tiling.tiles[0] * ((y >> bits) + tiling.tiles[1] * (z >> bits));
    return tile << (bits * tiling.dimensions) | (z & mask) << (2 * bits) | (y & mask) << bits | (x & mask);
}

HOST_FN int decode_cell(Tiling tiling, int code, int axis) {
    int bits = TILE_SIDE_BITS(tiling.dimensions), tile = code >> (bits * tiling.dimensions);
    if (axis >= tiling.dimensions) return 0;
    if (axis > 0) tile /= tiling.tiles[0];
    if (axis > 1) tile /= tiling.tiles[1];
    return (tile % tiling.tiles[axis]) << bits | (code >> (axis * bits) & ((1 << bits) - 1));
}
END_KERNEL_TYPES

#endif
