// Field energies and Fourier modes: the sums over the box of E^2, of B^2, and for each mode of a component times
// exp(-i k.x). Each sum goes to an exact accumulator. A team is one warp.
#ifndef TRINE_PARTICLES_PIC_KERNELS_FIELD_DIAGNOSTICS_H
#define TRINE_PARTICLES_PIC_KERNELS_FIELD_DIAGNOSTICS_H

#include "particles/pic/kernels/accumulator.h"
#include "particles/pic/kernels/array_sizes.h"
#include "particles/pic/kernels/grid.h"

BEGIN_KERNEL_TYPES
CONST int FIRST_MODE_ACCUMULATOR = 2;  // after E's and B's. A mode has two: its real and its imaginary part

struct FieldDiagnosticsArgs {
    CONST_PTR(real) fields[COMPONENTS];
    CONST_PTR(real) phases;  // [mode][the points along x, then y, then z][cos, sin]
    PTR(int64) accumulators;
    YeeGrid grid;
    int mode_components[MAX_MODES];
    int modes, components, first_accumulator;
    // A team sums some segments of one plane. So its sum is rounded alike, whichever rank has that plane.
    int first_plane, teams_per_plane, segments_per_plane, segments_per_team, unused;
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
LARGE_ARGUMENTS(FieldDiagnosticsArgs)

int first_segment, end_segment;

FN void accumulate(int accumulator, double term) {
    double rest = warp_sum(term), base = double(ACCUMULATOR_BASE);
    if (lane() != 0) return;
    int first = (args.first_accumulator + accumulator) * ACCUMULATOR_WORDS;
    for (int word = 1; word < ACCUMULATOR_UNITS_WORD; ++word) rest /= base;
    if (!(rest > -base && rest < base)) {
        atomic_add_wide(args.accumulators.at[first + ACCUMULATOR_OVERFLOWS], int64(1));
        return;
    }
    for (int word = 1; word < ACCUMULATOR_WORDS; ++word) {
        int digit = int(rest);
        if (digit != 0) atomic_add_wide(args.accumulators.at[first + word], int64(digit));
        rest = (rest - double(digit)) * base;
    }
}

FN real volume_weight(int component, int axis, int i) { return real(inside_fraction(args.grid, component, axis, i)); }

FN double sum_of_squares(int first_component) {
    double sum = 0;
    for (int s = first_segment; s < end_segment; ++s) {
        Segment segment = segment_of(args.grid, s);
        UNROLL for (int c = first_component; c < first_component + 3; ++c) {
            real in_row = 0;
            FOR_LANES(x, segment.first, segment.end) {
                real value = args.fields[c].at[segment.row + x];
                in_row += volume_weight(c, 0, x) * value * value;
            }
            sum += double(in_row * volume_weight(c, 1, segment.y) * volume_weight(c, 2, segment.z));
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
            real value = volume_weight(component, 0, x) * args.fields[component].at[segment.row + x];
            sum.re += value * args.phases.at[2 * (along_x + x)];
            sum.im += value * args.phases.at[2 * (along_x + x) + 1];
        }
        sum = times_phase(times_phase(sum, along_y + segment.y), along_z + segment.z);
        real across = volume_weight(component, 1, segment.y) * volume_weight(component, 2, segment.z);
        re += double(across * sum.re);
        im += double(across * sum.im);
    }
    accumulate(FIRST_MODE_ACCUMULATOR + 2 * mode, re);
    accumulate(FIRST_MODE_ACCUMULATOR + 2 * mode + 1, im);
}

FN void run() {
    int plane = args.first_plane + team() / args.teams_per_plane;
    first_segment = plane * args.segments_per_plane + team() % args.teams_per_plane * args.segments_per_team;
    end_segment = min(first_segment + args.segments_per_team, (plane + 1) * args.segments_per_plane);
    accumulate(0, sum_of_squares(0));
    if (args.components > FIRST_MAGNETIC) accumulate(1, sum_of_squares(FIRST_MAGNETIC));
    for (int mode = 0; mode < args.modes; ++mode) {
        if (args.mode_components[mode] < args.components) measure_mode(mode);
    }
}
#endif
#endif
