// The particles that a lane holds: one on a GPU, and a few SIMD registers' worth on the CPU.
#ifndef TRINE_PARTICLES_PIC_KERNELS_BATCH_H
#define TRINE_PARTICLES_PIC_KERNELS_BATCH_H

CONST int BATCH = LANES > 1 ? 1 : 16;

OWNED int held[BATCH];  // 0 for an empty place, which is computed like the others and then dropped
OWNED int lost[BATCH];
OWNED int cell[DIMENSIONS][BATCH];  // counted from the tile's first
OWNED real fraction[DIMENSIONS][BATCH];
OWNED real momentum[3][BATCH];
OWNED real weight[BATCH];
OWNED uint identity[BATCH];

FN real3 momentum_of(int k) { return real3(momentum[0][k], momentum[1][k], momentum[2][k]); }

FN void set_momentum(int k, real3 u) {
    momentum[0][k] = u.x;
    momentum[1][k] = u.y;
    momentum[2][k] = u.z;
}

// Takes those of a set's particles from `first` on that come before `end`, and are still in the tile.
FN void load_batch(int set, int first, int end, int tile) {
    ParticleArrays from = args.lists.sets[set];
    FOR_OWNED(k, BATCH) {
        int i = min(first + k, end - 1), code = from.cell.at[i];
        held[k] = int(first + k < end && code >> (SIDE_BITS * DIMENSIONS) == tile);
        lost[k] = 0;
        UNROLL for (int a = 0; a < DIMENSIONS; ++a) {
            cell[a][k] = code >> (a * SIDE_BITS) & (SIDE - 1);
            fraction[a][k] = from.fraction[a].at[i];
        }
        UNROLL for (int a = 0; a < 3; ++a) momentum[a][k] = from.u[a].at[i];
        weight[k] = from.weight.at[i];
        identity[k] = from.id.at[i];
    }
}

// Where a particle is in the box once the window has moved.
FN int final_cell(int k) {
    int at[3] = {0, 0, 0};
    UNROLL for (int a = 0; a < DIMENSIONS; ++a) {
        int cells = args.grid.cells[a];
        at[a] = origin[a] + cell[a][k];
        if (at[a] < 0) at[a] = cells - 1 - (-1 - at[a]) % cells;
        if (at[a] >= cells) at[a] %= cells;
    }
    at[0] -= args.window_shift;
    return lost[k] != 0 || at[0] < 0 ? NOWHERE : encode_cell(args.tiling, at[0], at[1], at[2]);
}

// Reserves places for a warp's stayers among the tile's.
FN int reserve_stayers(int tile) {
    int count = 0, reserved = 0;
    FOR_OWNED(k, BATCH) count += held[k];
    int below = warp_prefix(count);
    if (warp_lane() == WARP - 1) reserved = atomic_add(args.lists.stayers.at[tile], below + count);
    return warp_read(reserved, WARP - 1) + below;
}

// Writes the batch to the next set from `first` on, and counts each leaver in its new tile. Returns how many stay.
FN int store_batch(int first, int tile) {
    int codes[BATCH];  // of those that plainly stay
    FOR_ROW(k, BATCH) {
        int code = tile << (SIDE_BITS * DIMENSIONS), stays = 1 - lost[k];
        UNROLL for (int a = 0; a < DIMENSIONS; ++a) {
            int at = cell[a][k] - (a == 0 ? args.window_shift : 0);
            stays &= int(uint(at) < uint(min(SIDE, args.grid.cells[a] - origin[a])));
            code += at * (1 << (a * SIDE_BITS));
        }
        codes[k] = stays != 0 ? code : NOWHERE;
    }
    ParticleArrays to = args.lists.sets[1];
    int i = first, staying = 0;
    FOR_OWNED(k, BATCH) {
        if (held[k] == 0) continue;
        int code = codes[k] != NOWHERE ? codes[k] : final_cell(k), new_tile = code >> (SIDE_BITS * DIMENSIONS);
        staying += int(new_tile == tile);
        if (new_tile != tile && code != NOWHERE) atomic_add(args.counts.at[new_tile], 1u);
        to.cell.at[i] = code;
        UNROLL for (int a = 0; a < DIMENSIONS; ++a) to.fraction[a].at[i] = fraction[a][k];
        UNROLL for (int a = 0; a < 3; ++a) to.u[a].at[i] = momentum[a][k];
        to.weight.at[i] = weight[k];
        to.id.at[i] = identity[k];
        ++i;
    }
    return staying;
}

#endif
