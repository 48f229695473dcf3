// One species' entries in the ledger (ledger.h): the weight in the box, the weight and the kinetic energy that have
// entered or left it, the power of the external field, and the state of the particles that are tracked.
#ifndef TRINE_PARTICLES_PIC_KERNELS_PARTICLE_TALLY_H
#define TRINE_PARTICLES_PIC_KERNELS_PARTICLE_TALLY_H

#include "particles/pic/kernels/array_sizes.h"
#include "particles/pic/kernels/point_gather.h"

BEGIN_KERNEL_TYPES
CONST int TALLY_PRESENT = 0, TALLY_CREATED = 1, TALLY_EXTERNAL_POWER = 2;
// A species' accumulators. A flow has two: the sum of the weights, and that of weight (gamma - 1).
CONST int WEIGHT_IN_BOX = 0, EXTERNAL_POWER = 1, LOST_TO_GAS = 2, CREATED_FLOW = 3, FIRST_EXIT_FLOW = 5;
CONST int SPECIES_TALLIES = FIRST_EXIT_FLOW + 2 * EXITS;
// A tracked particle's: 1 if it is present; then along each axis its cell, its position in the cell, and its u.
CONST int TRACK_PRESENT = 0, TRACK_CELL = 1, TRACK_FRACTION = 4, TRACK_U = 7, TRACK_TALLIES = 10;

struct ParticleTallyArgs {
    ParticleRange range;
    FieldArrays evolved, external_fields;
    PTR(int64) accumulators, tracks;
    double q_dt_over_2m;
    YeeGrid grid;
    uint tracked_ids[MAX_TRACKS];
    int track_count, stage;
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
LARGE_ARGUMENTS(ParticleTallyArgs)

#include "particles/pic/kernels/pushers.h"
#include "particles/pic/kernels/tallies.h"

FN void tally_flow(int flow, int i) {
    real weight = args.range.set.weight.at[i];
    tally(flow, weight);
    tally(flow + 1, weight * kinetic_energy(load_u(args.range, i)));
}

FN void record_track(int track, int i) {
    int first = track * TRACK_TALLIES;
    set_accumulator(args.tracks, first + TRACK_PRESENT, real(1));
    for (int a = 0; a < 3; ++a) {
        set_accumulator(args.tracks, first + TRACK_U + a, args.range.set.u[a].at[i]);
        if (a >= args.grid.dimensions) continue;
        int cell = decode_cell(args.range.tiling, args.range.set.cell.at[i], a);
        args.tracks.at[(first + TRACK_CELL + a) * ACCUMULATOR_WORDS + ACCUMULATOR_UNITS_WORD] = int64(cell);
        set_accumulator(args.tracks, first + TRACK_FRACTION + a, args.range.set.fraction[a].at[i]);
    }
}

// The work that the coming push will do, over m c^2: (q dt / m) E_external . v, where v is the mean over the push.
FN real external_work(int i) {
    PointStencil stencil = stencil_at(args.grid, load_position(args.range, i));
    real3 external_e = electric_at(args.external_fields, stencil), u = load_u(args.range, i);
    real3 e = external_e + electric_at(args.evolved, stencil);
    real3 b = magnetic_at(args.external_fields, stencil) + magnetic_at(args.evolved, stencil);
    real scale = real(args.q_dt_over_2m);
    real3 pushed = u + boris(u, scale * e, scale * b);
    return 2 * scale * dot(external_e, u + pushed) / (gamma_of(u) + gamma_of(pushed));
}

FN void tally_particle(int i) {
    int code = args.range.set.cell.at[i];
    if (code < 0) {
        if (code != NOWHERE) tally_flow(FIRST_EXIT_FLOW + 2 * (exit_code(0) - code), i);
    } else if (args.stage == TALLY_EXTERNAL_POWER) {
        tally(EXTERNAL_POWER, args.range.set.weight.at[i] * external_work(i));
    } else {
        tally(WEIGHT_IN_BOX, args.range.set.weight.at[i]);
        if (args.stage == TALLY_CREATED) tally_flow(CREATED_FLOW, i);
        for (int track = 0; track < args.track_count; ++track) {
            if (args.range.set.id.at[i] == args.tracked_ids[track]) record_track(track, i);
        }
    }
}

FN void run() {
    clear_tallies();
    FOR_TEAMS_PARTICLES(i, args.range) tally_particle(i);
    flush_tallies(args.accumulators);
}
#endif
#endif
