// Monte Carlo collisions (MCC) of one species with one Maxwellian gas, by the null-collision method (Vahedi and
// Surendra 1995). Trial collisions come at a rate that bounds the true one for the particle's speed. Each draws an
// atom, and is real with the chance n sigma(E) v over that bound. A particle may collide any number of times in a step.
//
// With g = u - u_atom, the energy in the centre-of-mass frame is E = mu (gamma(g) - 1), for the reduced mass mu. A
// collision gives a new g, and changes u by M / (m + M) times the change of g. That is exact for slow particles of any
// mass, and for fast ones that are much lighter than the atom.
#ifndef TRINE_PARTICLES_PIC_KERNELS_GAS_COLLISIONS_H
#define TRINE_PARTICLES_PIC_KERNELS_GAS_COLLISIONS_H

#include "particles/pic/kernels/draws.h"
#include "particles/pic/kernels/ionisation_events.h"

BEGIN_KERNEL_TYPES
CONST int ELASTIC = 0, BACKSCATTER = 1, EXCITATION = 2, IMPACT_IONISATION = 3;
CONST int SPEED_CLASSES = 64;  // class k > 0 has g^2 < 2^(1 - k)

// Energies are E / mu c^2. A cross-section is stored as n sigma c dt, at the gas's peak density.
struct GasChannel {
    int process;
    float threshold;
    int first, end;  // its points in the tables
};
DECLARE_PTR(GasChannel, 4)

struct GasCollisionArgs {
    ParticleRange range;
    EventList list;
    CONST_PTR(GasChannel) channels;
    CONST_PTR(float) energies, cross_sections;
    CONST_PTR(float) densities;  // [cell], over the peak
    PTR(int64) lost_energy;
    double mass_share;  // M / (m + M)
    DrawKey key;
    int cells[3];
    int channel_count, is_uniform, has_ledger, unused;
    float thermal_speed;               // of the atoms, along one axis
    float trial_rates[SPEED_CLASSES];  // bounds on the sum of n sigma v dt
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
LARGE_ARGUMENTS(GasCollisionArgs)

#include "particles/pic/kernels/pushers.h"
#include "particles/pic/kernels/tallies.h"

FN float cross_section_at(GasChannel channel, float energy) {
    if (energy < channel.threshold) return 0.0f;
    int below = channel.first, above = channel.end - 1;
    while (above - below > 1) {
        int middle = (below + above) / 2;
        if (args.energies.at[middle] <= energy) {
            below = middle;
        } else {
            above = middle;
        }
    }
    float width = args.energies.at[above] - args.energies.at[below];
    float share = width > 0.0f ? saturate((energy - args.energies.at[below]) / width) : 1.0f;
    return (1.0f - share) * args.cross_sections.at[below] + share * args.cross_sections.at[above];
}

// The trial collisions in a step. g^2 is at most twice the sum of the squares of u and of the atom's speed.
FN float trial_rate(real3 u) {
    float fastest_atom = 6.0f * args.thermal_speed;
    const int exponent_bias = 127, significand_bits = 23;
    real squared = dot(u, u);
    float bound = 2.0f * (float(squared) + fastest_atom * fastest_atom);
    return args.trial_rates[clamp(exponent_bias - (floatBitsToInt(bound) >> significand_bits), 0, SPEED_CLASSES - 1)];
}

FN float relative_density(int i) {
    if (args.is_uniform != 0) return 1.0f;
    CellPosition position = load_position(args.range, i);
    return args.densities.at[(position.cell[2] * args.cells[1] + position.cell[1]) * args.cells[0] + position.cell[0]];
}

// The channel whose part of the rate holds `quantile`, or -1 for a null collision.
FN int choose_channel(real3 g, float density, float quantile) {
    float energy = float(kinetic_energy(g)), flux = density * float(sqrt(dot(g, g)) * inverse_gamma(g));
    for (int c = 0; c < args.channel_count; ++c) {
        quantile -= flux * cross_section_at(args.channels.at[c], energy);
        if (quantile < 0.0f) return c;
    }
    return -1;
}

// Scattering is isotropic in the centre-of-mass frame, or backward. After an ionisation the two electrons share the
// energy that is left equally, and the ion keeps the atom's velocity.
FN real3 collide(int i, int c, int trial, real3 g, real3 atom, REF(Draws) draws) {
    GasChannel channel = args.channels.at[c];
    real3 scattered = real(-1) * g;
    if (channel.process != BACKSCATTER) {
        real energy = kinetic_energy(g) - real(channel.threshold);
        energy = energy < 0 ? real(0) : channel.process == IMPACT_IONISATION ? energy / 2 : energy;
        real size = sqrt(energy * (energy + 2));
        scattered = size * draw_direction(draws);
        if (channel.process == IMPACT_IONISATION)
            add_event(args.list, args.range, i, atom, atom + size * draw_direction(draws), c, trial);
    }
    return real(args.mass_share) * (scattered - g);
}

FN void collide_for_a_step(int i) {
    Draws draws = draws_for(args.key, args.range.set.id.at[i]);
    real3 before = load_u(args.range, i), u = before;
    float time_left = 1.0f;
    for (int trial = 0; time_left > 0.0f; ++trial) {
        float rate = trial_rate(u), quantile = draw_uniform(draws);
        if (quantile >= rate * time_left) break;  // the wait is longer still
        time_left -= minus_log_complement(quantile) / rate;
        if (time_left <= 0.0f) break;
        real3 atom = real(args.thermal_speed) * draw_normals(draws);
        int c = choose_channel(u - atom, relative_density(i), rate * draw_uniform(draws));
        if (c >= 0) u = u + collide(i, c, trial, u - atom, atom, draws);
    }
    if (time_left == 1.0f) return;
    add_to_u(args.range, i, u - before);
    if (args.has_ledger != 0) tally(0, args.range.set.weight.at[i] * (kinetic_energy(before) - kinetic_energy(u)));
}

FN void run() {
    clear_tallies();
    FOR_TEAMS_PARTICLES(i, args.range) {
        if (args.range.set.cell.at[i] >= 0) collide_for_a_step(i);
    }
    flush_tallies(args.lost_energy);
}
#endif
#endif
