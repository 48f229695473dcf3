// Tunnel ionisation, at the rate of Ammosov, Delone and Krainov (ADK) for l = m = 0. In atomic units, for the
// ionisation energy I and the charge Z that is left,
//
//     rate = 4^n / (n Gamma(2 n)) I F^(2 n - 1) exp(-F / 3),    n = Z / sqrt(2 I),    F = 2 (2 I)^(3/2) / |E|.
//
// E is the field in the ion's rest frame. An ion may pass through several charge states in one step. It then leaves
// this species, and an event brings it to the species of its new state.
#ifndef TRINE_PARTICLES_PIC_KERNELS_FIELD_IONISATION_H
#define TRINE_PARTICLES_PIC_KERNELS_FIELD_IONISATION_H

#include "particles/pic/kernels/array_sizes.h"
#include "particles/pic/kernels/draws.h"
#include "particles/pic/kernels/ionisation_events.h"
#include "particles/pic/kernels/point_gather.h"

BEGIN_KERNEL_TYPES
// log(rate dt) = constant + power log F - F / 3, with F = field / |E|.
struct AdkRate {
    float constant, power, field;
};

struct FieldIonisationArgs {
    ParticleRange range;  // just pushed, and not yet sorted
    FieldArrays evolved, external_fields;
    EventList list;
    PTR(uint) counts;  // [tile]
    double electron_q_dt_over_2m;
    YeeGrid grid;
    DrawKey key;
    AdkRate rates[MAX_IONISATION_LEVELS];
    int levels, window_shift;  // the cells by which the particles have been shifted, and the fields not yet
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
LARGE_ARGUMENTS(FieldIonisationArgs)

#include "particles/pic/kernels/pushers.h"

// Past its maximum the formula would fall with the field, so it is held there.
FN float adk_rate(AdkRate rate, float strength) {
    const float weakest = 1e-4f;  // of the level's field
    float f = max(rate.field / max(strength, weakest * rate.field), 3.0f * rate.power);
    return exp(min(rate.constant + rate.power * log(f) - f / 3.0f, 50.0f));
}

// |E'|^2 = |gamma E + u x B|^2 - (u . E)^2, which is split along u and across it so that nothing large cancels.
FN real rest_frame_strength(real3 u, real3 e, real3 b) {
    real3 parallel = (dot(u, e) / (dot(u, u) + real(1e-30))) * u;
    real3 across = gamma_of(u) * (e - parallel) + cross(u, b);
    return sqrt(dot(parallel, parallel) + dot(across, across));
}

FN int levels_passed(uint id, float strength, float proper_time) {
    Draws draws = draws_for(args.key, id);
    int level = 0;
    for (; level < args.levels; ++level) {
        float rate = adk_rate(args.rates[level], strength), wait = draw_exponential(draws);
        if (wait >= rate * proper_time) break;
        proper_time -= wait / rate;
    }
    return level;
}

// The electron is freed with the ion's velocity at the time of the fields. Its u is wanted half a step later.
FN void ionise(int i) {
    int code = args.range.set.cell.at[i];
    if (code < 0) return;
    CellPosition position = load_position(args.range, i);
    position.cell[0] += args.window_shift;
    PointStencil stencil = stencil_at(args.grid, position);
    real3 u = load_u(args.range, i);
    real3 e = electric_at(args.evolved, stencil) + electric_at(args.external_fields, stencil);
    real3 b = magnetic_at(args.evolved, stencil) + magnetic_at(args.external_fields, stencil);
    int freed = levels_passed(args.range.set.id.at[i], float(rest_frame_strength(u, e, b)), float(inverse_gamma(u)));
    real scale = real(args.electron_q_dt_over_2m) / 2;
    if (freed == 0 || !add_event(args.list, args.range, i, u, u + boris(u, scale * e, scale * b), freed, 0)) return;
    args.range.set.cell.at[i] = exit_code(IONISED);
    atomic_add(args.counts.at[code >> (TILE_SIDE_BITS(args.grid.dimensions) * args.grid.dimensions)], ~0u);  // less 1
}

FN void run() { FOR_TEAMS_PARTICLES(i, args.range) ionise(i); }
#endif
#endif
