// One pass over a species: gather, push and deposit, with a tile's fields and sums in shared memory. It is built for
// each number of DIMENSIONS, ORDER of shape and precision.
//
// Everything that particles add up is an integer. So no result depends on their order, or on how teams share them.
#ifndef TRINE_PARTICLES_PIC_KERNELS_ADVANCE_H
#define TRINE_PARTICLES_PIC_KERNELS_ADVANCE_H

#include "particles/pic/kernels/grid.h"
#include "particles/pic/kernels/tally.h"
#include "particles/pic/kernels/tiles.h"

BEGIN_KERNEL_TYPES
CONST int BORIS = 0, VAY = 1, HIGUERA_CARY = 2;
// The stages that a pass may have, in their order.
CONST int DEPOSIT_CHARGE = 1, MEASURE_ENERGY = 2, PUSH = 4, DRIFT = 8, DEPOSIT_CURRENT = 16, STORE_PARTICLES = 32;

struct AdvanceArgs {
    TileLists lists;
    PTR(uint) counts;  // of the particles that end in each tile
    CONST_PTR(real) fields[COMPONENTS];
    CONST_PTR(real) applied[COMPONENTS];
    PTR(int64) sums[3];  // of the current; or the first, of the charge
    PTR(int64) tallies;
    int64 gain;         // from the tile's fixed point to the grid's
    double charge;      // of a particle of weight 1, in the tile's
    double kick;        // q dt / 2m
    double courant[3];  // dt / dx
    YeeGrid grid;
    Tiling tiling;
    int stages, pusher, electrostatic, tally;
    int own_components, applied_components;  // a bit for each that exists
    int reflecting;                          // a bit for each end of each axis
    int window_shift;
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
LARGE_ARGUMENTS(AdvanceArgs)

// clang-format off
#include "particles/pic/kernels/pushers.h"
#include "particles/pic/kernels/tile_memory.h"
#include "particles/pic/kernels/batch.h"
#include "particles/pic/kernels/shapes.h"
#include "particles/pic/kernels/gather.h"
#include "particles/pic/kernels/motion.h"
#include "particles/pic/kernels/deposit.h"
// clang-format on

FN bool doing(int stages) { return (args.stages & stages) != 0; }

FN void advance_batch(real charge, real kick) {
    find_shapes();
    if (doing(DEPOSIT_CHARGE)) deposit_charge(charge);
    if (doing(MEASURE_ENERGY | PUSH)) gather();
    if (doing(MEASURE_ENERGY)) measure_energy(kick);
    if (doing(PUSH)) push(kick);
    if (doing(DRIFT)) {
        drift();
        UNROLL for (int a = 0; a < DIMENSIONS; ++a) {
            if (args.grid.periodic[a] == 0) meet_walls(a);
        }
    }
    if (doing(DEPOSIT_CURRENT)) deposit_current(charge);
}

// A tile's work comes in rounds of a batch for each lane of a warp: first its old range, and then its arrivals.
struct Rounds {
    int old_begin, old_end, arrivals_begin, arrivals_end;
    int old_count, count;
};

FN Rounds rounds_of(int tile) {
    int size = WARP * BATCH, arrivals = args.lists.arrivals.at[tile], end = int(args.lists.begins[1].at[tile + 1]);
    Rounds rounds = {
        int(args.lists.begins[0].at[tile]), int(args.lists.begins[0].at[tile + 1]), end - arrivals, end, 0, 0};
    rounds.old_count = (rounds.old_end - rounds.old_begin + size - 1) / size;
    rounds.count = rounds.old_count + (arrivals + size - 1) / size;
    return rounds;
}

FN void advance_rounds(int tile, Rounds rounds, int first_round) {
    real charge = real(args.charge), kick = real(args.kick);
    int staying = 0;
    for (int r = first_round; r < rounds.count; r += args.lists.slices * WARPS) {
        bool arrived = r >= rounds.old_count;
        int first = (arrived ? rounds.arrivals_begin : rounds.old_begin) +
                    ((arrived ? r - rounds.old_count : r) * WARP + warp_lane()) * BATCH;
        load_batch(int(arrived), first, arrived ? rounds.arrivals_end : rounds.old_end, tile);
        if (doing(STORE_PARTICLES) && !arrived) first = int(args.lists.begins[1].at[tile]) + reserve_stayers(tile);
        advance_batch(charge, kick);
        if (doing(STORE_PARTICLES)) staying += store_batch(first, tile);
    }
    staying = warp_sum(staying);
    if (warp_lane() == 0 && staying > 0) atomic_add(args.counts.at[tile], uint(staying));
}

FN void run() {
    int tile = team() / args.lists.slices, first_round = team() % args.lists.slices * WARPS;
    Rounds rounds = rounds_of(tile);
    if (first_round >= rounds.count) return;

    locate_tile(tile);
    FOR_LANES(i, 0, TEAM_SUMS) clear_sum(i);
    UNROLL for (int d = 0; d < ENERGY_DIGITS; ++d) energy_digits[d] = 0;
    faults = 0;
    team_sync();
    if (doing(MEASURE_ENERGY | PUSH)) load_fields();
    team_sync();

    advance_rounds(tile, rounds, first_round + warp());
    share_energy();
    team_sync();

    flush_energy();
    if (doing(DEPOSIT_CHARGE)) flush_sums(0, NOWHERE);
    if (doing(DEPOSIT_CURRENT)) {
        UNROLL for (int a = 0; a < 3; ++a) flush_sums(a, a);
    }
}
#endif
#endif
