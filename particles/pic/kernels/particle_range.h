// A flat range of one species' macroparticles, for the kernels that need no tiles. A team takes RANGE_PER_TEAM of them.
#ifndef TRINE_PARTICLES_PIC_KERNELS_PARTICLE_RANGE_H
#define TRINE_PARTICLES_PIC_KERNELS_PARTICLE_RANGE_H

#include "particles/pic/kernels/grid.h"
#include "particles/pic/kernels/tiles.h"

BEGIN_KERNEL_TYPES
CONST int RANGE_PER_TEAM = 1024;

// It may include particles that are gone (tiles.h).
struct ParticleRange {
    ParticleArrays set;
    CONST_PTR(uint) count;
    Tiling tiling;
    float base_u[3];  // what the stored u leaves out
    int capacity;     // an upper bound on the count, which the host knows
};

// A position in the box, in cells.
struct CellPosition {
    int cell[3];
    float fraction[3];
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
#define FOR_TEAMS_PARTICLES(i, range)                                                \
    for (int i = team() * RANGE_PER_TEAM + lane(),                                   \
             i##_end = min((team() + 1) * RANGE_PER_TEAM, int((range).count.at[0])); \
         (i) < i##_end; (i) += LANES)

FN real3 load_u(ParticleRange range, int i) {
    return real3(real(range.base_u[0]) + range.set.u[0].at[i], real(range.base_u[1]) + range.set.u[1].at[i],
                 real(range.base_u[2]) + range.set.u[2].at[i]);
}

FN void add_to_u(ParticleRange range, int i, real3 kick) {
    range.set.u[0].at[i] += kick.x;
    range.set.u[1].at[i] += kick.y;
    range.set.u[2].at[i] += kick.z;
}

FN CellPosition load_position(ParticleRange range, int i) {
    CellPosition position;
    UNROLL for (int a = 0; a < 3; ++a) {
        position.cell[a] = decode_cell(range.tiling, range.set.cell.at[i], a);
        position.fraction[a] = a < range.tiling.dimensions ? float(range.set.fraction[a].at[i]) : 0.0f;
    }
    return position;
}
#endif
#endif
