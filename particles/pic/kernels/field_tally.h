// The fields' entries in the ledger (ledger.h): sums over a wall, the work of the current's filter, and the fields at a
// probe.
//
// The Poynting flux along axis a is E_b B_c - E_c B_b, with B averaged to the wall's nodes. Integrated in time by the
// trapezoidal rule, that is the flux in the FDTD scheme's own Poynting theorem.
//
// An electrode's surface charge follows from Gauss's law over the half cell beside it: the inward E half a cell from
// the wall, less the charge that the particles deposit on the wall's nodes.
//
// Particles gain the energy j . E of the current that they deposit, but the field loses that of the filtered current.
#ifndef TRINE_PARTICLES_PIC_KERNELS_FIELD_TALLY_H
#define TRINE_PARTICLES_PIC_KERNELS_FIELD_TALLY_H

#include "particles/pic/kernels/point_gather.h"

BEGIN_KERNEL_TYPES
CONST int SUM_POYNTING_FLUX = 0, SUM_SURFACE_CHARGE = 1, READ_PROBE = 2, SUM_FILTER_WORK = 3;
CONST int WALL_POINTS_PER_TEAM = 1024;

struct FieldTallyArgs {
    FieldArrays fields;
    CONST_PTR(int64) charge, current[3], unfiltered_current[3];
    PTR(int64) accumulators;
    double charge_to_field;  // dx times the rho that a fixed-point value of 1 stands for
    double current_unit[3];  // the j that it stands for
    YeeGrid grid;
    CellPosition probe;
    int stage, axis, end;
    int first_plane, end_plane, first_segment;  // this rank's, along the grid's last axis
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
LARGE_ARGUMENTS(FieldTallyArgs)

#include "particles/pic/kernels/tallies.h"

// A point of the wall: its index in a grid array, and along the two axes that follow the normal.
struct WallPoint {
    int index, along_b, along_c;
};

// E_i B_j, for the part of the wall around the point that is in the box.
FN real poynting_term(WallPoint point, int i, int j) {
    int a = args.axis, stride = stride_of(args.grid, a);
    CONST_PTR(real) b = args.fields.components[FIRST_MAGNETIC + j];
    float area = inside_fraction(args.grid, i, (a + 1) % 3, point.along_b) *
                 inside_fraction(args.grid, i, (a + 2) % 3, point.along_c);
    return real(area) * args.fields.components[i].at[point.index] * (b.at[point.index - stride] + b.at[point.index]) /
           2;
}

FN real outward_poynting_flux(WallPoint point) {
    int b = (args.axis + 1) % 3, c = (args.axis + 2) % 3;
    return real(2 * args.end - 1) * (poynting_term(point, b, c) - poynting_term(point, c, b));
}

FN real surface_charge(WallPoint point) {
    int a = args.axis;
    if (on_wall(args.grid, (a + 1) % 3, point.along_b) || on_wall(args.grid, (a + 2) % 3, point.along_c))
        return real(0);
    real inward =
        real(1 - 2 * args.end) * args.fields.components[a].at[point.index - args.end * stride_of(args.grid, a)];
    return inward - real(args.charge_to_field * double(args.charge.at[point.index]));
}

FN void sum_over_wall() {
    int a = args.axis, b = (a + 1) % 3, c = (a + 2) % 3, last = args.grid.dimensions - 1;
    int along_a = args.grid.first[a] + args.end * args.grid.cells[a];
    int end = min((team() + 1) * WALL_POINTS_PER_TEAM, args.grid.points[b] * args.grid.points[c]);
    for (int i = team() * WALL_POINTS_PER_TEAM + lane(); i < end; i += LANES) {
        WallPoint point = {0, i % args.grid.points[b], i / args.grid.points[b]};
        point.index = along_a * stride_of(args.grid, a) + point.along_b * stride_of(args.grid, b) +
                      point.along_c * stride_of(args.grid, c);
        int plane = last == 0 ? 0 : last == a ? along_a : last == b ? point.along_b : point.along_c;
        if (plane < args.first_plane || plane >= args.end_plane) continue;
        tally(0, args.stage == SUM_POYNTING_FLUX ? outward_poynting_flux(point) : surface_charge(point));
    }
}

FN void sum_filter_work() {
    Segment segment = segment_of(args.grid, args.first_segment + team());
    for (int x = segment.first + lane(); x < segment.end; x += LANES) {
        real power = 0;
        UNROLL for (int c = 0; c < 3; ++c) {
            int64 removed = args.unfiltered_current[c].at[segment.row + x] - args.current[c].at[segment.row + x];
            float volume = inside_fraction(args.grid, c, 0, x) * inside_fraction(args.grid, c, 1, segment.y) *
                           inside_fraction(args.grid, c, 2, segment.z);
            power += real(volume) * real(args.current_unit[c] * double(removed)) *
                     args.fields.components[c].at[segment.row + x];
        }
        tally(0, power);
    }
}

FN void run() {
    clear_tallies();
    if (args.stage == SUM_FILTER_WORK) {
        sum_filter_work();
    } else if (args.stage != READ_PROBE) {
        sum_over_wall();
    } else if (lane() == 0) {
        for (int c = 0; c < COMPONENTS; ++c)
            set_accumulator(args.accumulators, c, component_at(args.fields, c, stencil_at(args.grid, args.probe)));
    }
    flush_tallies(args.accumulators);
}
#endif
#endif
