// The particle half of the PIC cycle, fused into one pass over a species: gather the fields, push, and deposit.
// `advance_batch` lists those stages. It is built for each precision, number of DIMENSIONS and ORDER of shape function.
//
// One or more teams (a GPU's thread blocks, or a CPU's threads) share a tile (tiles.h). A team copies the tile's fields
// to shared memory, advances its part of the tile's macroparticles a batch at a time, and then adds the current that
// they deposited in shared memory to the grid.
//
// Charge, current and energy are all summed as integers. So no result depends on the order of the particles.
#ifndef TRINE_PARTICLES_PIC_KERNELS_ADVANCE_H
#define TRINE_PARTICLES_PIC_KERNELS_ADVANCE_H

#include "particles/pic/kernels/advance_arguments.h"
#include "particles/pic/kernels/batch.h"
#include "particles/pic/kernels/deposit.h"
#include "particles/pic/kernels/exit_current.h"
#include "particles/pic/kernels/gather.h"
#include "particles/pic/kernels/kinetic_energy.h"
#include "particles/pic/kernels/push.h"
#include "particles/pic/kernels/shape_functions.h"
#include "particles/pic/kernels/tile_memory.h"

FN bool has_stage(int stages) { return (args.stages & stages) != 0; }

// `charge` is that of a macroparticle of weight 1, in the tile's fixed point.
FN void advance_batch(real charge, real q_dt_over_2m) {
    find_shapes();
    if (has_stage(DEPOSIT_CHARGE)) deposit_charge(charge);
    if (has_stage(MEASURE_ENERGY | PUSH_MOMENTUM)) gather();
    if (has_stage(MEASURE_ENERGY)) measure_energy(q_dt_over_2m);
    if (has_stage(PUSH_MOMENTUM)) push_momentum(q_dt_over_2m);
    if (has_stage(PUSH_POSITION)) {
        push_position();
        UNROLL for (int a = 0; a < DIMENSIONS; ++a) {
            if (args.grid.periodic[a] == 0) apply_boundary(a);
        }
    }
    if (has_stage(DEPOSIT_CURRENT)) deposit_current(charge);
    if (has_stage(DEPOSIT_CURRENT) && args.has_pml != 0) deposit_exit_current(charge);
}

// A round is one batch for each lane of a warp. A tile's first rounds cover its old range in sets[0], and the rest
// cover its incoming particles in sets[1].
struct Rounds {
    int old_begin, old_end, incoming_begin, incoming_end;
    int old_count, count;
};

FN Rounds rounds_of(int tile) {
    int size = WARP * BATCH, incoming = args.bins.incoming.at[tile], end = int(args.bins.offsets[1].at[tile + 1]);
    Rounds rounds = {
        int(args.bins.offsets[0].at[tile]), int(args.bins.offsets[0].at[tile + 1]), end - incoming, end, 0, 0};
    rounds.old_count = (rounds.old_end - rounds.old_begin + size - 1) / size;
    rounds.count = rounds.old_count + (incoming + size - 1) / size;
    return rounds;
}

FN void advance_rounds(int tile, Rounds rounds, int first_round) {
    real charge = real(args.charge), q_dt_over_2m = real(args.q_dt_over_2m);
    int stay_count = 0;
    for (int r = first_round; r < rounds.count; r += args.bins.teams_per_tile * WARPS) {
        bool is_incoming = r >= rounds.old_count;
        int first = (is_incoming ? rounds.incoming_begin : rounds.old_begin) +
                    ((is_incoming ? r - rounds.old_count : r) * WARP + warp_lane()) * BATCH;
        load_batch(int(is_incoming), first, is_incoming ? rounds.incoming_end : rounds.old_end, tile);
        if (has_stage(STORE_PARTICLES) && !is_incoming)
            first = int(args.bins.offsets[1].at[tile]) + reserve_retained(tile);
        advance_batch(charge, q_dt_over_2m);
        if (has_stage(STORE_PARTICLES)) stay_count += store_batch(first, tile);
    }
    stay_count = warp_sum(stay_count);
    if (warp_lane() == 0 && stay_count > 0) atomic_add(args.counts.at[tile], uint(stay_count));
}

FN void run() {
    int tile = team() / args.bins.teams_per_tile, first_round = team() % args.bins.teams_per_tile * WARPS;
    Rounds rounds = rounds_of(tile);
    ASSERT(rounds.old_begin <= rounds.old_end && rounds.incoming_begin >= int(args.bins.offsets[1].at[tile]));
    if (first_round >= rounds.count) return;

    locate_tile(tile);
    FOR_LANES(i, 0, TEAM_SUMS) clear_sum(i);
    UNROLL for (int d = 0; d < ENERGY_DIGITS; ++d) energy_digits[d] = 0;
    energy_overflows = 0;
    team_sync();
    if (has_stage(MEASURE_ENERGY | PUSH_MOMENTUM)) load_fields();
    team_sync();

    advance_rounds(tile, rounds, first_round + warp());
    reduce_energy();
    team_sync();

    flush_energy();
    if (has_stage(DEPOSIT_CHARGE)) flush_sums(0, CHARGE_COMPONENT);
    if (has_stage(DEPOSIT_CURRENT)) {
        UNROLL for (int a = 0; a < 3; ++a) flush_sums(a, a);
    }
}
#endif
