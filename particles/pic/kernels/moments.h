// Deposits one moment of a species' distribution on the nodes of the box, by linear weighting.
//
// A moment may be of any size from a cold ion's u^2 to a fast beam's u, so a node has a coarse and a fine fixed-point
// sum.
#ifndef TRINE_PARTICLES_PIC_KERNELS_MOMENTS_H
#define TRINE_PARTICLES_PIC_KERNELS_MOMENTS_H

#include "particles/pic/kernels/particle_range.h"

BEGIN_KERNEL_TYPES
// The sums of the weight times 1, v along each axis, u along each axis, and u . v.
CONST int NUMBER_MOMENT = 0, FIRST_FLUX_MOMENT = 1, FIRST_MOMENTUM_MOMENT = 4, PRESSURE_MOMENT = 7, MOMENTS = 8;
CONST float COARSE_STEPS = 65536.0f;        // in a moment of 1
CONST float FINE_STEPS = 2199023255552.0f;  // 2^41, in a coarse step

struct MomentArgs {
    ParticleRange range;
    PTR(int64) sums;  // [node][coarse, fine]
    int nodes[3], moment;
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
LARGE_ARGUMENTS(MomentArgs)

FN double moment_of(int i) {
    if (args.moment == NUMBER_MOMENT) return double(1);
    double squared = 0, component = 0;
    UNROLL for (int a = 0; a < 3; ++a) {
        double u = double(args.range.base_u[a]) + double(args.range.set.u[a].at[i]);
        squared += u * u;
        if (a == (args.moment - FIRST_FLUX_MOMENT) % 3) component = u;
    }
    double gamma = double(sqrt(float(1 + squared)));
    UNROLL for (int n = 0; n < 2; ++n) gamma = (gamma + (1 + squared) / gamma) / 2;  // Newton's method, to 64 bits
    return args.moment == PRESSURE_MOMENT        ? squared / gamma
           : args.moment < FIRST_MOMENTUM_MOMENT ? component / gamma
                                                 : component;
}

FN void add_to_node(int node, double term) {
    double steps = term * double(COARSE_STEPS);
    int64 coarse = int64(steps + (steps < 0 ? -0.5 : 0.5)), fine = int64((steps - double(coarse)) * double(FINE_STEPS));
    if (coarse != int64(0)) atomic_add_wide(args.sums.at[2 * node], coarse);
    atomic_add_wide(args.sums.at[2 * node + 1], fine);
}

FN void deposit_moment(int i) {
    CellPosition position = load_position(args.range, i);
    double whole = double(args.range.set.weight.at[i]) * moment_of(i);
    for (int corner = 0; corner < 1 << args.range.tiling.dimensions; ++corner) {
        int node = 0;
        double term = whole;
        UNROLL for (int a = 2; a >= 0; --a) {
            int upper = corner >> a & 1;
            node = node * args.nodes[a] + (position.cell[a] + upper) % args.nodes[a];
            term *= upper != 0 ? double(position.fraction[a]) : 1 - double(position.fraction[a]);
        }
        add_to_node(node, term);
    }
}

FN void run() { FOR_TEAMS_PARTICLES(i, args.range) deposit_moment(i); }
#endif
#endif
