// One Runge-Kutta (RK4) stage of the linear delta-f gyrokinetic markers. `run` lists its parts.
//
// A marker follows its unperturbed guiding-centre orbit. With V its volume of phase space and f0 the background
// Maxwellian at its position and energy, its complex weight W = V delta f obeys
//
//     dW/dt = -V f0 exp(i n phi) G . (dX/dt / T + rho (d ln f0 / d psi) grad psi x b / (b . B*))
//     G = (<d Phi / dR>, i n <Phi> / R, <d Phi / dZ>)
//
// and it deposits W exp(-i n phi) <N>. Here < > is the gyro-average, and N are the finite elements' nodal functions.
// Deposits are integers, so no result depends on their order. The problem is linear, so all the weights can be rescaled
// as they grow, which keeps the largest within a few bits of LARGE_WEIGHT.
#ifndef TRINE_PARTICLES_GYRO_KERNELS_PUSH_H
#define TRINE_PARTICLES_GYRO_KERNELS_PUSH_H

#include "particles/gyro/kernels/gyro_average.h"
#include "particles/gyro/kernels/push_arguments.h"
#include "particles/gyro/kernels/rates.h"

// Adds this stage's rates to the step's increment, and moves the variables to where the next stage evaluates them.
FN void advance_stage() {
    float weighted_dt = rk4_weight(args.stage) * args.dt, next_dt = rk4_next_offset(args.stage) * args.dt;
    UNROLL for (int row = 0; row < VARIABLES; ++row) {
        FOR_ROW(k, LANE_MARKERS) {
            float before = MARKER(ROWS_AT_START + row, k), change = MARKER(ROWS_OF_INCREMENT + row, k);
            MARKER(row, k) = before + next_dt * rates[row][k];
            MARKER(ROWS_OF_INCREMENT + row, k) = change + weighted_dt * rates[row][k];
        }
    }
}

FN void finish_step() {
    float weighted_dt = rk4_weight(args.stage) * args.dt;
    float scale = args.flags.at[args.slot * FLAGS_PER_SLOT + RESCALED] != 0 ? RESCALE : 1.0f;
    UNROLL for (int row = 0; row < VARIABLES; ++row) {
        FOR_ROW(k, LANE_MARKERS) {
            float after =
                MARKER(ROWS_AT_START + row, k) + (MARKER(ROWS_OF_INCREMENT + row, k) + weighted_dt * rates[row][k]);
            if (row == ROW_PHI) after -= floor(after + 0.5f);
            if (row >= ROW_REAL) after *= scale;
            MARKER(row, k) = MARKER(ROWS_AT_START + row, k) = after;
            MARKER(ROWS_OF_INCREMENT + row, k) = 0.0f;
        }
    }
}

// Flags a large weight at a step's first stage, so that its last stage rescales them all. A weight that is out of range
// is zeroed and flagged, and the host then throws.
FN void check_weights() {
    int large = 0, overflowed = 0;
    FOR_ROW(k, LANE_MARKERS) {
        float re = MARKER(ROW_REAL, k), im = MARKER(ROW_IMAGINARY, k), size = abs(re) + abs(im);
        bool in_range = size < LARGE_WEIGHT / RESCALE;
        large += int(size > LARGE_WEIGHT);
        overflowed += int(!in_range);
        MARKER(ROW_REAL, k) = in_range ? re : 0.0f;
        MARKER(ROW_IMAGINARY, k) = in_range ? im : 0.0f;
    }
    if (large > 0 && args.stage == 0) atomic_store(args.flags.at[args.slot * FLAGS_PER_SLOT + RESCALED], 1);
    if (overflowed > 0) atomic_store(args.flags.at[args.slot * FLAGS_PER_SLOT + OVERFLOWED], 1);
}

// rho sqrt(2 mu / |B|) at the new position. A stage is short, so the tangent plane of |B| at the old one will do.
FN void update_larmor_radius(int k) {
    float field = tangent_plane[0][k] + MARKER(ROW_X, k) * tangent_plane[1][k] + MARKER(ROW_Z, k) * tangent_plane[2][k];
    MARKER(ROW_RING_RADIUS, k) = args.field.larmor_radius * sqrt(2.0f * MARKER(ROW_MU, k) / abs(field));
}

FN void run() {
    int end = min((team() + 1) * args.blocks_per_team, args.blocks);
    for (this_block = team() * args.blocks_per_team; this_block < end; ++this_block) {
        first_value = this_block * MARKER_ROWS * MARKERS_PER_BLOCK + lane() * LANE_MARKERS;
        gather_potential();
        find_rates();
        if (args.stage < RK4_STAGES - 1) {
            advance_stage();
        } else {
            finish_step();
        }
        check_weights();
        FOR_ROW(k, LANE_MARKERS) update_larmor_radius(k);
        deposit_charge();
    }
}
#endif
