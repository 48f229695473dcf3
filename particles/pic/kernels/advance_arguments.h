// The arguments of advance.h, which the host and each of its stages include.
#ifndef TRINE_PARTICLES_PIC_KERNELS_ADVANCE_ARGUMENTS_H
#define TRINE_PARTICLES_PIC_KERNELS_ADVANCE_ARGUMENTS_H

#include "particles/pic/kernels/grid.h"
#include "particles/pic/kernels/tiles.h"

BEGIN_KERNEL_TYPES
CONST int BORIS = 0, VAY = 1, HIGUERA_CARY = 2;
// The stages of a pass over the particles, in the order that they run. `stages` is any union of them.
CONST int DEPOSIT_CHARGE = 1, MEASURE_ENERGY = 2, PUSH_MOMENTUM = 4, PUSH_POSITION = 8, DEPOSIT_CURRENT = 16,
          STORE_PARTICLES = 32;

struct AdvanceArgs {
    TileBins bins;
    PTR(uint) counts;             // [tile]: the particles that end the pass there
    FieldArrays fields;           // the self-consistent E and B
    FieldArrays external_fields;  // fields that only particles feel
    PTR(int64) sums[3];           // the grid's jx, jy and jz in fixed point; or its charge, in sums[0]
    PTR(int64) accumulators;      // [index][word]; the kinetic energy goes to index `accumulator`
    int64 sum_scale;              // a tile's fixed-point unit, in the grid's: a power of two
    double charge;                // of a macroparticle of weight 1, in the tile's fixed-point unit
    double q_dt_over_2m;
    double escape_q_over_m;  // q / m times the escape length (exit_current.h)
    double courant[3];       // c dt / dx
    YeeGrid grid;
    Tiling tiling;
    int stages, pusher, electrostatic, accumulator;
    float base_u[3];   // a drift that is common to the species, and is left out of the stored u
    uint step;         // seeds the stochastic rounding
    int reflecting;    // bit 2 * axis + end is set where the boundary reflects particles
    int has_pml;       // and here, where a PML lies beyond it
    int exit_depth;    // the cells into a PML at which the outside field is read
    int window_shift;  // the cells that the moving window advances in this step: 0 or 1
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
LARGE_ARGUMENTS(AdvanceArgs)
#endif
#endif
