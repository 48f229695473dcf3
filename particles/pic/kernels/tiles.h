// Macroparticles binned by tile: a small block of cells whose fields and currents fit in shared memory.
//
// A species is double-buffered in two sets of arrays. A step reads one set and writes the other, and that is also an
// incremental counting sort:
//
//   1. advance.h writes each particle to sets[1], in the range of the tile where the particle began the step. It counts
//      the particles that end the step in each tile.
//   2. The sets are swapped. A prefix sum of the counts gives each tile a new range in sets[1].
//   3. migrate.h copies the few particles that changed tile from sets[0] to the end of their new tile's range in
//      sets[1]. They are "outgoing" from the old tile, and "incoming" to the new one.
//   4. The next advance.h reads a tile's "retained" particles from sets[0], skipping the outgoing ones, and packs them
//      at the front of the tile's range in sets[1]. It updates the incoming particles in place.
#ifndef TRINE_PARTICLES_PIC_KERNELS_TILES_H
#define TRINE_PARTICLES_PIC_KERNELS_TILES_H

#include "particles/pic/kernels/attributes.h"

BEGIN_KERNEL_TYPES
// A particle that is gone has a negative cell code, whose tile is NOWHERE. The code is NOWHERE itself if the particle
// has gone to another rank, and otherwise gives its exit: a wall, 2 * axis + end, or IONISED.
CONST int NOWHERE = -1, IONISED = 6, EXITS = 7;
HOST_FN int exit_code(int way_out) { return NOWHERE - 1 - way_out; }

CONST int CHARGE_COMPONENT = -1;  // stands in for a field's component, to mean the charge density on the nodes

// A tile is 2^bits cells along each axis.
#define TILE_SIDE_BITS(dimensions) ((dimensions) == 1 ? 6 : (dimensions) == 2 ? 4 : 2)

// How many tiles cover the box along each axis.
struct Tiling {
    int tiles[3];
    int dimensions;
};

struct TileBins {
    ParticleArrays sets[2];       // the set that was written last, and the set to write next
    CONST_PTR(uint) offsets[2];   // [set][tile]: where the tile's range begins. A last entry holds the total
    PTR(int) incoming, retained;  // [tile]: how many such particles have been written to sets[1]
    int teams_per_tile;           // more than 1 if a tile holds many particles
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
