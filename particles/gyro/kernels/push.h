// One Runge-Kutta stage of the markers: gather, advance and deposit.
//
// A marker follows its unperturbed orbit. With H its energy, V its volume of phase space and f0 the Maxwellian where it
// is, its complex weight obeys
//
//     dW/dt = -V f0 exp(i n phi) G . (dX/dt / T + rho (d ln f0 / d psi) grad psi x b / (b . B*))
//     G = (<d Phi / dR>, i n <Phi> / R, <d Phi / dZ>)
//
// and it deposits W exp(-i n phi) <N>, where < > is the mean around its Larmor ring, and N are the nodal functions.
// Deposits are integers, so no result depends on their order. The problem is linear, which lets the weights be rescaled
// to keep the largest within a few bits of LARGE_WEIGHT.
#ifndef TRINE_PARTICLES_GYRO_KERNELS_PUSH_H
#define TRINE_PARTICLES_GYRO_KERNELS_PUSH_H

#include "compute/dialect/wide.h"
#include "particles/gyro/kernels/triangles.h"

BEGIN_KERNEL_TYPES
CONST int MARKERS_PER_ROUND = 96, MOST_RING_POINTS = 16;
CONST int BACKGROUND_ENTRIES = 4096;
CONST float LARGE_WEIGHT = 67108864.0f, RESCALE = 1.0f / 16.0f;
CONST int RESCALED = 0, OVERFLOWED = 1, ALARMS = 2;

// A round of markers is a table with these rows. A marker of zeros rests on the axis, and pads the last round.
CONST int ROW_X = 0, ROW_Z = 1, ROW_PHI = 2, ROW_SPEED = 3, ROW_REAL = 4, ROW_IMAGINARY = 5, VARIABLES = 6;
CONST int ROWS_BEFORE = VARIABLES, ROWS_OF_CHANGE = 2 * VARIABLES;  // the variables at the step's start, and since
CONST int ROW_MOMENT = 3 * VARIABLES, ROW_LOG2_VOLUME = ROW_MOMENT + 1;
CONST int ROW_RING_X = ROW_MOMENT + 2, ROW_RING_Z = ROW_MOMENT + 3;  // the direction of the ring's first point
CONST int ROW_RING_RADIUS = ROW_MOMENT + 4, MARKER_ROWS = ROW_MOMENT + 5;

struct PushArgs {
    MagneticField field;
    Triangles mesh;
    PTR(float) markers;  // [round][row][marker]
    PTR(int) triangles;  // [round][point of the ring][marker]
    // Over the root of the normalised flux: log2 (n (2 pi T)^-3/2), 1 / T, d ln n / d psi and d ln T / d psi.
    CONST_PTR(vec4) background;
    CONST_PTR(Quadratic) potential;
    PTR(int64) sums;  // [team, on the CPU][triangle][term]
    PTR(int) alarms;  // [slot][ALARMS]
    vec2 ring_turns[MOST_RING_POINTS];
    float dt, n;
    int rounds, rounds_per_team, ring_points, sums_per_team, stage, slot;
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
LARGE_ARGUMENTS(PushArgs)

// A lane's markers: one on a GPU, and the whole round on the CPU, whose SIMD loops run over them.
CONST int OWN = MARKERS_PER_ROUND / LANES;
int this_round;
int first_value;
#define MARKER(row, k) args.markers.at[first_value + (row)*MARKERS_PER_ROUND + (k)]

// clang-format off
#include "particles/tokamak/kernels/guiding_centre.h"
#include "particles/gyro/kernels/complex.h"
#include "particles/gyro/kernels/locate.h"
#include "particles/gyro/kernels/ring.h"
#include "particles/gyro/kernels/rates.h"
// clang-format on

FN void take_stage() {
    float share = stage_share(args.stage) * args.dt, reach = stage_reach(args.stage) * args.dt;
    UNROLL for (int row = 0; row < VARIABLES; ++row) {
        FOR_ROW(k, OWN) {
            float before = MARKER(ROWS_BEFORE + row, k), change = MARKER(ROWS_OF_CHANGE + row, k);
            MARKER(row, k) = before + reach * rates[row][k];
            MARKER(ROWS_OF_CHANGE + row, k) = change + share * rates[row][k];
        }
    }
}

FN void finish_step() {
    float share = stage_share(args.stage) * args.dt;
    float scale = args.alarms.at[args.slot * ALARMS + RESCALED] != 0 ? RESCALE : 1.0f;
    UNROLL for (int row = 0; row < VARIABLES; ++row) {
        FOR_ROW(k, OWN) {
            float after = MARKER(ROWS_BEFORE + row, k) + (MARKER(ROWS_OF_CHANGE + row, k) + share * rates[row][k]);
            if (row == ROW_PHI) after -= floor(after + 0.5f);
            if (row >= ROW_REAL) after *= scale;
            MARKER(row, k) = MARKER(ROWS_BEFORE + row, k) = after;
            MARKER(ROWS_OF_CHANGE + row, k) = 0.0f;
        }
    }
}

// A large weight at a step's first stage has all of them rescaled at its last.
FN void watch_weights() {
    int large = 0, overflowed = 0;
    FOR_ROW(k, OWN) {
        float re = MARKER(ROW_REAL, k), im = MARKER(ROW_IMAGINARY, k), size = abs(re) + abs(im);
        bool sound = size < LARGE_WEIGHT / RESCALE;
        large += int(size > LARGE_WEIGHT);
        overflowed += int(!sound);
        MARKER(ROW_REAL, k) = sound ? re : 0.0f;
        MARKER(ROW_IMAGINARY, k) = sound ? im : 0.0f;
    }
    if (large > 0 && args.stage == 0) atomic_store(args.alarms.at[args.slot * ALARMS + RESCALED], 1);
    if (overflowed > 0) atomic_store(args.alarms.at[args.slot * ALARMS + OVERFLOWED], 1);
}

// A stage is short, so the tangent gives |B| well enough.
FN void resize_ring(int k) {
    float field = strength[0][k] + MARKER(ROW_X, k) * strength[1][k] + MARKER(ROW_Z, k) * strength[2][k];
    MARKER(ROW_RING_RADIUS, k) = args.field.larmor_radius * sqrt(2.0f * MARKER(ROW_MOMENT, k) / abs(field));
}

FN void run() {
    int end = min((team() + 1) * args.rounds_per_team, args.rounds);
    for (this_round = team() * args.rounds_per_team; this_round < end; ++this_round) {
        first_value = this_round * MARKER_ROWS * MARKERS_PER_ROUND + lane() * OWN;
        gather();
        find_rates();
        if (args.stage < STAGES - 1) {
            take_stage();
        } else {
            finish_step();
        }
        watch_weights();
        FOR_ROW(k, OWN) resize_ring(k);
        deposit();
    }
}
#endif
#endif
