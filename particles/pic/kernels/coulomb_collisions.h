// Binary Coulomb collisions between random pairs in each cell (Takizuka and Abe 1977).
//
// A species' particles are put in random order by sorting on a hash of their ids, and then grouped by a stable sort on
// their cells. Neighbours in that order collide; with an odd number, the first three collide in a ring, at half the
// rate. Between two species, each particle of the more numerous has one partner, and those of the other are used in
// turn.
//
// With unequal weights the heavier macroparticle is deflected only with the chance w_light / w_heavy. Each particle
// then has its true rate if a pair sees the density (possible partners) w_heavy / volume (Higginson et al. 2020).
#ifndef TRINE_PARTICLES_PIC_KERNELS_COULOMB_COLLISIONS_H
#define TRINE_PARTICLES_PIC_KERNELS_COULOMB_COLLISIONS_H

#include "particles/pic/kernels/draws.h"
#include "particles/pic/kernels/particle_range.h"

BEGIN_KERNEL_TYPES
CONST int SHUFFLE_KEYS = 0, CELL_KEYS = 1, FIND_CELL_RANGES = 2, ADD_SCREENING = 3, COLLIDE_ALIKE = 4,
          COLLIDE_UNLIKE = 5;

struct CollidingSpecies {
    ParticleRange range;
    PTR(uint) keys, order;  // once sorted: the cells' codes, and the indices of their particles
    PTR(int) cell_ranges;   // [cell's code][first, end], in `order`
    PTR(int) count;         // a copy of the range's, for the sort
    double charge, mass;
    double density;  // of a particle of weight 1, in one cell
};

struct CoulombArgs {
    CollidingSpecies own, other;
    PTR(double) screening;  // [cell's code][1 / lambda_D^2, n]: sums over the species
    double dt, hbar;
    double
        charge_squared;  // e^2 / epsilon_0, as an energy times a length. One over it is the particles in dx^3 at n = 1
    DrawKey key;
    float logarithm;  // or 0, to find it in each cell
    int stage;
    int leads_ties, unused;  // whether `own` counts as the less numerous if the numbers are equal
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
LARGE_ARGUMENTS(CoulombArgs)

#include "particles/pic/kernels/coulomb_scattering.h"

FN void find_cell_range(int k) {
    int cell = int(args.own.keys.at[k]);
    if (k == 0 || int(args.own.keys.at[k - 1]) != cell) args.own.cell_ranges.at[2 * cell] = k;
    if (k + 1 == args.own.count.at[0] || int(args.own.keys.at[k + 1]) != cell)
        args.own.cell_ranges.at[2 * cell + 1] = k + 1;
}

// Adds n q^2 / T, where 3 T / m is the covariance of u and v. A lone particle or a cold beam has no T, and adds
// nothing.
FN void add_screening(int cell, int first, int end) {
    real3 reference = load_u(args.own.range, int(args.own.order.at[first]));
    real3 u_sum = real(0) * reference, v_sum = u_sum;
    real weight = 0, products = 0;
    for (int k = first; k < end; ++k) {
        int i = int(args.own.order.at[k]);
        real w = args.own.range.set.weight.at[i];
        real3 u = load_u(args.own.range, i), v = inverse_gamma(u) * u - inverse_gamma(reference) * reference;
        weight += w;
        u_sum = u_sum + w * (u - reference);
        v_sum = v_sum + w * v;
        products += w * dot(u - reference, v);
    }
    double n = args.own.density * double(weight), count = double(end - first);
    double spread = weight > 0 ? double(products - dot(u_sum, v_sum) / weight) / double(weight) : double(0);
    if (spread > 0 && count > 1) {
        args.screening.at[2 * cell] +=
            n * args.own.charge * args.own.charge / (args.own.mass * spread / 3 * count / (count - 1));
    }
    args.screening.at[2 * cell + 1] += n;
}

// The Debye length, or a cell if there is none; but no less than the mean distance between particles.
FN float screening_length(int cell) {
    const float unit_ball = 4.18879f;
    float spacing = exp(log(float(args.charge_squared / args.screening.at[2 * cell + 1]) / unit_ball) / 3.0f);
    float inverse_squared = float(args.screening.at[2 * cell]);
    return max(inverse_squared > 0.0f ? inversesqrt(inverse_squared) : 1.0f, spacing);
}

// Of own particle i and other particle j, in a cell where each has that many possible partners.
FN void collide_pair(int i, int j, int cell, float partners, REF(Draws) draws) {
    real m1 = real(args.own.mass), m2 = real(args.other.mass);
    CentreOfMomentum frame = centre_of_momentum(load_u(args.own.range, i), m1, load_u(args.other.range, j), m2);
    if (!(dot(frame.momentum, frame.momentum) > real(1e-30))) return;
    double w1 = args.own.density * double(args.own.range.set.weight.at[i]);
    double w2 = args.other.density * double(args.other.range.set.weight.at[j]), heavier = w1 > w2 ? w1 : w2;
    double charges = args.own.charge * args.other.charge;
    float logarithm = args.logarithm > 0.0f
                          ? args.logarithm
                          : coulomb_logarithm(frame, (charges < 0 ? -charges : charges) * args.charge_squared,
                                              args.hbar, screening_length(cell));
    const float full_sphere = 12.5663706f;
    double strength =
        double(partners * logarithm / full_sphere) * heavier * args.dt * charges * charges * args.charge_squared;
    real3 transfer = momentum_transfer(frame, scattering_parameter(frame, strength), draws);
    double needed = heavier * double(draw_uniform(draws));
    if (w2 > needed) add_to_u(args.own.range, i, (1 / m1) * transfer);
    if (w1 > needed) add_to_u(args.other.range, j, (-1 / m2) * transfer);
}

// The collisions that the particle at place k of the order leads. They all involve particles that no other place does.
FN void collide_from(int k, int cell, int first, int count) {
    int place = k - first, other_first = args.other.cell_ranges.at[2 * cell];
    int other_count = args.other.cell_ranges.at[2 * cell + 1] - other_first, collisions = 0;
    bool alike = args.stage == COLLIDE_ALIKE, is_ring = alike && count % 2 == 1 && place < 3;
    if (alike) {
        collisions = is_ring ? 3 * int(place == 0 && count > 1) : int((count - place) % 2 == 0);
    } else if (count < other_count + args.leads_ties) {
        collisions = (other_count - place + count - 1) / count;
    }
    Draws draws = draws_for(args.key, args.own.range.set.id.at[args.own.order.at[k]]);
    float partners = !alike ? float(count) : float(count - 1) * (is_ring ? 0.5f : 1.0f);
    for (int n = 0; n < collisions; ++n) {
        int own = is_ring ? k + n : k, other = is_ring ? k + (n + 1) % 3
                                               : alike ? k + 1
                                                       : other_first + place + n * count;
        collide_pair(int(args.own.order.at[own]), int(args.other.order.at[other]), cell, partners, draws);
    }
}

FN void run_at(int k) {
    if (args.stage == SHUFFLE_KEYS) {
        args.own.keys.at[k] = pcg_hash(pcg_hash(args.own.range.set.id.at[k] + args.key.low) ^ args.key.high);
        args.own.order.at[k] = uint(k);
    } else if (args.stage == CELL_KEYS) {
        args.own.keys.at[k] = uint(args.own.range.set.cell.at[args.own.order.at[k]]);
    } else if (args.stage == FIND_CELL_RANGES) {
        find_cell_range(k);
    } else {
        int cell = int(args.own.keys.at[k]), first = args.own.cell_ranges.at[2 * cell];
        int end = args.own.cell_ranges.at[2 * cell + 1];
        if (args.stage != ADD_SCREENING) {
            collide_from(k, cell, first, end - first);
        } else if (k == first) {
            add_screening(cell, first, end);
        }
    }
}

FN void run() {
    if (args.stage == SHUFFLE_KEYS && team() == 0 && lane() == 0)
        args.own.count.at[0] = int(args.own.range.count.at[0]);
    FOR_TEAMS_PARTICLES(k, args.own.range) run_at(k);
}
#endif
#endif
