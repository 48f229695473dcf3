// The one symmetric system A x = b that the arena holds at a time: that of the inertia, or of an island's Hessian.
//
// Each dof has an index in A, and the indices are padded to whole blocks of four. The lower triangle is stored by its
// envelope (skyline): a column of 4 x 4 blocks runs from the diagonal down to its last non-zero block, and a block is
// four quads, one for each row. A dof's descendants follow it, so the envelope of M is nearly M's own sparsity.
#ifndef TRINE_PHYSICS_NEWTON_BLOCK_MATRIX_H
#define TRINE_PHYSICS_NEWTON_BLOCK_MATRIX_H

#include "physics/dynamics/inertia.h"
#include "physics/step/arena.h"

#define RHS_AT(index) ARENA(args.arena.rhs + (index))
#define SOLUTION_AT(index) ARENA(args.arena.solution + (index))

// A lower bound on each pivot, until factoring replaces that by the pivot's inverse square root.
#define LEAST_PIVOT_AT(index) ARENA(args.arena.diagonal + (index))

// The rounding error of a pivot, relative to its diagonal entry. Each diagonal entry is raised by that much, which
// keeps the factorisation stable however stiff the rows are. That changes the directions, and not the minimum.
CONST float PIVOT_ROUNDING = 3e-7f;

FN BlockColumn block_column(int j) {
    vec4 bits = load4(args.arena.block_columns + QUAD * j);
    BlockColumn column = {floatBitsToInt(bits.x), floatBitsToInt(bits.y), floatBitsToInt(bits.z),
                          floatBitsToInt(bits.w)};
    return column;
}

FN void store_block_column(int j, BlockColumn column) {
    store4(args.arena.block_columns + QUAD * j,
           vec4(intBitsToFloat(column.origin), intBitsToFloat(column.end), intBitsToFloat(column.first_of_component),
                intBitsToFloat(column.end_of_component)));
}

FN int block_of(int index) { return index >> 2; }
FN int block_address(int i, BlockColumn column) { return args.arena.blocks + column.origin + BLOCK_FLOATS * i; }

struct Block {
    vec4 x, y, z, w;  // its rows
};

FN Block load_block(int at) {
    Block block = {load4(at), load4(at + QUAD), load4(at + 2 * QUAD), load4(at + 3 * QUAD)};
    return block;
}

FN vec4 block_times(Block a, vec4 v) { return vec4(dot(a.x, v), dot(a.y, v), dot(a.z, v), dot(a.w, v)); }

FN int index_of_dof(int k) { return load_int(args.arena.dof_indices + k); }
FN void set_index_of_dof(int k, int index) { store_int(args.arena.dof_indices + k, index); }

// The entry of A in the row at `index` and dof k's column is at column_address(k) + QUAD * index.
FN int column_address(int k) { return load_int(args.arena.column_addresses + k); }

FN void set_column_address(int k, int index, BlockColumn column) {
    store_int(args.arena.column_addresses + k, block_address(0, column) + (index & (QUAD - 1)));
}

// Part of a phase. A row of padding stays zero, and the bound on its pivot makes it act as a row of the identity.
FN void clear_system(Envelope envelope) {
    FOR_EACH(quad, 0, envelope.floats / QUAD) store4(args.arena.blocks + QUAD * quad, vec4(vec3(0.0f), 0.0f));
    FOR_EACH(index, 0, QUAD * envelope.blocks) {
        RHS_AT(index) = 0.0f;
        LEAST_PIVOT_AT(index) = 1.0f;
    }
}

// Copies dof k's row of M into the row at `index`, four ancestors at a time. The padding of the list of ancestors
// overwrites the diagonal, which is left for the caller to set.
FN void copy_inertia_row(Dof dof, int index) {
    FOR_STEPS(first, dof.first_ancestor, dof.first_ancestor + dof.ancestor_count - 1, QUAD) {
        uvec4 a = MODEL.ancestor_pairs.at[first >> 1], b = MODEL.ancestor_pairs.at[(first >> 1) + 1];
        vec4 entries = ancestor_entries(args.arena.inertia, first);
        int x = column_address(int(a.x)), y = column_address(int(a.z));
        int z = column_address(int(b.x)), w = column_address(int(b.z));
        ARENA(x + QUAD * index) = entries.x;
        ARENA(y + QUAD * index) = entries.y;
        ARENA(z + QUAD * index) = entries.z;
        ARENA(w + QUAD * index) = entries.w;
    }
}

#endif
