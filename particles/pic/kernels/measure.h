// The sums over the box of E^2, of B^2, and of a component times exp(-i k.x) for each mode. A team is one warp.
#ifndef TRINE_PARTICLES_PIC_KERNELS_MEASURE_H
#define TRINE_PARTICLES_PIC_KERNELS_MEASURE_H

#include "particles/pic/kernels/grid.h"
#include "particles/pic/kernels/tally.h"

BEGIN_KERNEL_TYPES
CONST int MOST_MODES = 32;
CONST int FIRST_MODE_TALLY = 2;  // after E's and B's. A mode has two: its real and its imaginary part

struct MeasureArgs {
    CONST_PTR(real) fields[COMPONENTS];
    CONST_PTR(real) phases;  // [mode][the points along x, then y, then z][cos, sin]
    PTR(int64) tallies;
    YeeGrid grid;
    int mode_components[MOST_MODES];
    int modes, components, first_tally;
    // A team sums some segments of one plane. So its sum is rounded alike, whichever rank has that plane.
    int first_plane, teams_per_plane, segments_per_plane, segments_per_team, unused;
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
LARGE_ARGUMENTS(MeasureArgs)

int first_segment, end_segment;

FN void add_to_tally(int tally, double term) {
    double rest = warp_sum(term), base = double(TALLY_BASE);
    if (lane() != 0) return;
    int first = (args.first_tally + tally) * TALLY_WORDS;
    for (int word = 1; word < TALLY_UNITS; ++word) rest /= base;
    if (!(rest > -base && rest < base)) {
        atomic_add_wide(args.tallies.at[first + TALLY_FAULTS], int64(1));
        return;
    }
    for (int word = 1; word < TALLY_WORDS; ++word) {
        int digit = int(rest);
        if (digit != 0) atomic_add_wide(args.tallies.at[first + word], int64(digit));
        rest = (rest - double(digit)) * base;
    }
}

// How much of the cell around a point is in the box.
FN real share(int component, int axis, int i) {
    int inside = i - args.grid.first[axis];
    int before = args.grid.periodic[axis] != 0 || staggered(component, axis) ? inside : inside - 1;
    uint cells = uint(args.grid.cells[axis]);
    return real(int(uint(inside) < cells) + int(uint(before) < cells)) / 2;
}

FN double sum_of_squares(int first_component) {
    double sum = 0;
    for (int s = first_segment; s < end_segment; ++s) {
        Segment segment = segment_of(args.grid, s);
        UNROLL for (int c = first_component; c < first_component + 3; ++c) {
            real in_row = 0;
            FOR_LANES(x, segment.first, segment.end) {
                real value = args.fields[c].at[segment.row + x];
                in_row += share(c, 0, x) * value * value;
            }
            sum += double(in_row * share(c, 1, segment.y) * share(c, 2, segment.z));
        }
    }
    return sum;
}

struct Complex {
    real re, im;
};

FN Complex times_phase(Complex a, int point) {
    real re = args.phases.at[2 * point], im = args.phases.at[2 * point + 1];
    Complex product = {a.re * re - a.im * im, a.re * im + a.im * re};
    return product;
}

FN void measure_mode(int mode) {
    int component = args.mode_components[mode];
    int along_x = mode * (args.grid.points[0] + args.grid.points[1] + args.grid.points[2]);
    int along_y = along_x + args.grid.points[0], along_z = along_y + args.grid.points[1];
    double re = 0, im = 0;
    for (int s = first_segment; s < end_segment; ++s) {
        Segment segment = segment_of(args.grid, s);
        Complex sum = {real(0), real(0)};
        FOR_LANES(x, segment.first, segment.end) {
            real value = share(component, 0, x) * args.fields[component].at[segment.row + x];
            sum.re += value * args.phases.at[2 * (along_x + x)];
            sum.im += value * args.phases.at[2 * (along_x + x) + 1];
        }
        sum = times_phase(times_phase(sum, along_y + segment.y), along_z + segment.z);
        real across = share(component, 1, segment.y) * share(component, 2, segment.z);
        re += double(across * sum.re);
        im += double(across * sum.im);
    }
    add_to_tally(FIRST_MODE_TALLY + 2 * mode, re);
    add_to_tally(FIRST_MODE_TALLY + 2 * mode + 1, im);
}

FN void run() {
    int plane = args.first_plane + team() / args.teams_per_plane;
    first_segment = plane * args.segments_per_plane + team() % args.teams_per_plane * args.segments_per_team;
    end_segment = min(first_segment + args.segments_per_team, (plane + 1) * args.segments_per_plane);
    add_to_tally(0, sum_of_squares(0));
    if (args.components > FIRST_MAGNETIC) add_to_tally(1, sum_of_squares(FIRST_MAGNETIC));
    for (int mode = 0; mode < args.modes; ++mode) {
        if (args.mode_components[mode] < args.components) measure_mode(mode);
    }
}
#endif
#endif
