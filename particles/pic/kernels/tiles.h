// Macroparticles binned by tile: a small block of cells whose fields and currents fit in shared memory.
//
// A species is double-buffered in two sets of arrays. A step reads one set and writes the other, and that is also an
// incremental counting sort:
//
//   1. advance.h writes each particle to its old tile's range, even if it has moved out, and counts it in its new tile.
//   2. A prefix sum of those counts gives each tile its range in the other set.
//   3. migrate.h copies the few outgoing particles to the end of their new tile's range there, as its incoming ones.
//   4. The next advance.h reads the particles that a tile has retained from its old range, skipping the outgoing ones,
//      and packs them at the front of its new range. It updates the incoming ones in place.
#ifndef TRINE_PARTICLES_PIC_KERNELS_TILES_H
#define TRINE_PARTICLES_PIC_KERNELS_TILES_H

#include "particles/pic/kernels/attributes.h"

BEGIN_KERNEL_TYPES
CONST int NOWHERE = -1;  // the cell code of a particle that has been absorbed, or sent to another rank

// A tile is 2^bits cells along each axis.
#define TILE_SIDE_BITS(dimensions) ((dimensions) == 1 ? 6 : (dimensions) == 2 ? 4 : 2)

// How many tiles cover the box along each axis.
struct Tiling {
    int tiles[3];
    int dimensions;
};

struct TileBins {
    ParticleArrays sets[2];       // the set that was written last, and the set to write next
    CONST_PTR(uint) offsets[2];   // [tile + 1]: where each tile's range begins in each set
    PTR(int) incoming, retained;  // [tile]: how many of each kind have been written to its range in sets[1]
    int teams_per_tile;           // so that a crowded tile is shared out
    int tile_bits;                // code >> tile_bits is the tile
};

// A cell's code is its tile's index, followed by the bits of its z, y and x within the tile.
HOST_FN int encode_cell(Tiling tiling, int x, int y, int z) {
    int bits = TILE_SIDE_BITS(tiling.dimensions), mask = (1 << bits) - 1;
    int tile = (x >> bits) + tiling.tiles[0] * ((y >> bits) + tiling.tiles[1] * (z >> bits));
    return tile << (bits * tiling.dimensions) | (z & mask) << (2 * bits) | (y & mask) << bits | (x & mask);
}

// The cell's index in the box, along one axis.
HOST_FN int decode_cell(Tiling tiling, int code, int axis) {
    int bits = TILE_SIDE_BITS(tiling.dimensions), tile = code >> (bits * tiling.dimensions);
    if (axis >= tiling.dimensions) return 0;
    if (axis > 0) tile /= tiling.tiles[0];
    if (axis > 1) tile /= tiling.tiles[1];
    return (tile % tiling.tiles[axis]) << bits | (code >> (axis * bits) & ((1 << bits) - 1));
}
END_KERNEL_TYPES

#endif
