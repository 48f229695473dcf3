// The layout of the markers, and the arguments of push.h, which the host and each of its stages include.
#ifndef TRINE_PARTICLES_GYRO_KERNELS_PUSH_ARGUMENTS_H
#define TRINE_PARTICLES_GYRO_KERNELS_PUSH_ARGUMENTS_H

#include "compute/dialect/wide.h"
#include "particles/gyro/kernels/triangles.h"

BEGIN_KERNEL_TYPES
CONST int MARKERS_PER_BLOCK = 96, MAX_RING_POINTS = 16;
CONST int BACKGROUND_ENTRIES = 4096;
CONST float LARGE_WEIGHT = 67108864.0f, RESCALE = 1.0f / 16.0f;
CONST int RESCALED = 0, OVERFLOWED = 1, FLAGS_PER_SLOT = 2;

// Markers are stored in blocks, each a table of these rows by MARKERS_PER_BLOCK columns. The first six rows are the
// variables that RK4 advances: the guiding centre, and the complex weight. A marker of zeros pads the last block; it
// rests on the magnetic axis. Checkpoints store this layout.
CONST int ROW_X = 0, ROW_Z = 1, ROW_PHI = 2, ROW_V_PARALLEL = 3, ROW_REAL = 4, ROW_IMAGINARY = 5, VARIABLES = 6;
CONST int ROWS_AT_START = VARIABLES;          // the variables at the step's start
CONST int ROWS_OF_INCREMENT = 2 * VARIABLES;  // and their change, from the stages so far
CONST int ROW_MU = 3 * VARIABLES, ROW_LOG2_VOLUME = ROW_MU + 1;
CONST int ROW_RING_X = ROW_MU + 2, ROW_RING_Z = ROW_MU + 3;  // the direction of the ring's first point
CONST int ROW_RING_RADIUS = ROW_MU + 4, MARKER_ROWS = ROW_MU + 5;

struct MarkerPushArgs {
    MagneticField field;
    Triangles mesh;
    PTR(float) markers;     // [block][row][marker]
    PTR(int) triangles;     // [block][point of the ring][marker]: the triangle that the last deposit found
    PTR(float) ring_tilts;  // [block][R or Z][marker]: how that deposit's rings were tilted; see gyro_average.h
    // Over sqrt(psi / psi_edge): log2(n (2 pi T)^-3/2), 1 / T, d ln n / d psi and d ln T / d psi.
    CONST_PTR(vec4) background;
    CONST_PTR(Quadratic) potential;
    PTR(int64) sums;                       // [team, on the CPU][triangle][SUMS_PER_TRIANGLE]: the deposited charge
    PTR(int) flags;                        // [slot][FLAGS_PER_SLOT]. Each step has a slot, until the host reads them
    vec2 ring_rotations[MAX_RING_POINTS];  // exp(2 pi i point / ring_points)
    float dt, n;                           // n is the toroidal mode number
    int blocks, blocks_per_team, ring_points, sums_per_team, stage, slot;
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
LARGE_ARGUMENTS(MarkerPushArgs)

// A lane has one marker on a GPU. On the CPU it has the whole block, which its SIMD loops run over.
CONST int LANE_MARKERS = MARKERS_PER_BLOCK / LANES;
int this_block;
int first_value;  // the index in `markers` of this lane's first marker, in row 0
#define MARKER(row, k) args.markers.at[first_value + (row)*MARKERS_PER_BLOCK + (k)]
#endif
#endif
