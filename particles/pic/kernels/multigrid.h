// Geometric multigrid for Poisson's equation, -laplacian phi = rho, in float64, with phi = 0 on the walls. The smoother
// is Jacobi with Chebyshev weights, whose sweeps alternate between `phi` and the scratch array `spare`. poisson.cpp
// lists the stages of the V-cycles.
//
// A launch runs either one stage over many teams, or several small stages in a single team. Coarse nodes need not lie
// on fine ones, so any number of cells will do. Prolongation is linear interpolation, and restriction is its transpose.
#ifndef TRINE_PARTICLES_PIC_KERNELS_MULTIGRID_H
#define TRINE_PARTICLES_PIC_KERNELS_MULTIGRID_H

#include "particles/pic/kernels/grid.h"

BEGIN_KERNEL_TYPES
CONST int LOAD_CHARGE = 0, JACOBI_TO_SPARE = 1, JACOBI_FROM_SPARE = 2, FIND_RESIDUAL = 3, RESTRICT_RESIDUAL = 4,
          PROLONG = 5;
CONST int ADD_FIELD = 6, MEASURE_CHARGE = 7, SOLVE_LINE = 8;
CONST int MAX_CYCLES = 20, MAX_ELECTRODES = 6;
CONST int TOTAL_CHARGE = 0, TOTAL_MAGNITUDE = 1;  // in `totals`: sums over the nodes, in fixed point
CONST int STRIP_POINTS = 256;                     // a warp takes a strip of a row at a time

struct MultigridLevel {
    double inverse_dx2[3];  // 0 along a periodic axis with one node
    int points[3], cells[3];
    int offset, size;  // of its points in the arrays
    int strips, strips_per_team;
};
DECLARE_PTR(MultigridLevel, 8)

struct MultigridStage {
    double damping;  // a Jacobi sweep's weight, divided by the operator's diagonal
    int kind, level;
    int cycle;  // the stage is skipped unless this V-cycle is needed
    int unused;
};
DECLARE_PTR(MultigridStage, 8)

struct MultigridArgs {
    CONST_PTR(MultigridLevel) levels;
    CONST_PTR(MultigridStage) stages;
    PTR(double) phi, spare, rho;
    PTR(int64) totals;
    PTR(int) cycle_needed;  // [cycle]: set by the cycle before, if its residual exceeds the tolerance
    PTR(int) has_failed;    // set if the last cycle is far from converged
    CONST_PTR(int64) charge, background;
    PTR(real) electric[3];
    CONST_PTR(double) vacuum_potentials[MAX_ELECTRODES];  // [electrode][node], for 1 on that wall and 0 on the others
    double voltages[MAX_ELECTRODES];
    double charge_unit;                        // the rho that a fixed-point value of 1 stands for
    double max_tolerance, relative_tolerance;  // of the residual. The second is a fraction of the mean |rho|
    double inverse_spacing[3];
    int periodic[3];
    int first_stage, end_stage, electrodes;
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
LARGE_ARGUMENTS(MultigridArgs)

CONST int TEAM_SUMS = 2;
#include "compute/dialect/team_sums.h"

struct Strip {
    int y, z;
    int row;                // the index in the arrays of its point with x = 0
    int neighbour_rows[4];  // and of the rows before and after it along y, and along z
    int first, end;         // along x
};

#define FOR_STRIP(x, strip) for (int x = (strip).first + warp_lane(); (x) < (strip).end; (x) += WARP)

FN int wrapped(int i, int points) { return i < 0 ? i + points : i >= points ? i - points : i; }

FN int row_of(MultigridLevel level, int y, int z) {
    return level.offset +
           (wrapped(z, level.points[2]) * level.points[1] + wrapped(y, level.points[1])) * level.points[0];
}

FN bool is_wall(MultigridLevel level, int a, int i) { return args.periodic[a] == 0 && (i == 0 || i == level.cells[a]); }

// The potential on a wall never changes, so a strip leaves those points out unless `with_walls`.
FN Strip strip_of(MultigridLevel level, int index, bool with_walls) {
    int in_row = (level.points[0] + STRIP_POINTS - 1) / STRIP_POINTS, row = index / in_row;
    int y = row % level.points[1], z = row / level.points[1], first = index % in_row * STRIP_POINTS;
    int margin = int(!with_walls && args.periodic[0] == 0);
    Strip strip = {y,
                   z,
                   row_of(level, y, z),
                   {row_of(level, y - 1, z), row_of(level, y + 1, z), row_of(level, y, z - 1), row_of(level, y, z + 1)},
                   max(first, margin),
                   min(first + STRIP_POINTS, level.points[0] - margin)};
    if (!with_walls && (is_wall(level, 1, y) || is_wall(level, 2, z))) strip.end = 0;
    return strip;
}

FN double residual(MultigridLevel level, Strip strip, int x, PTR(double) phi) {
    int before = x > 0 ? x - 1 : level.points[0] - 1, after = x + 1 < level.points[0] ? x + 1 : 0;
    double twice = 2 * phi.at[strip.row + x];
    return args.rho.at[strip.row + x] +
           level.inverse_dx2[0] * (phi.at[strip.row + before] + phi.at[strip.row + after] - twice) +
           level.inverse_dx2[1] * (phi.at[strip.neighbour_rows[0] + x] + phi.at[strip.neighbour_rows[1] + x] - twice) +
           level.inverse_dx2[2] * (phi.at[strip.neighbour_rows[2] + x] + phi.at[strip.neighbour_rows[3] + x] - twice);
}

FN void jacobi_sweep(MultigridLevel level, Strip strip, double damping, PTR(double) from, PTR(double) to) {
    FOR_STRIP(x, strip) to.at[strip.row + x] = from.at[strip.row + x] + damping * residual(level, strip, x, from);
}

// A sum in `totals`, as a mean charge density.
FN double mean_of(int total) {
    return args.charge_unit * double(args.totals.at[total]) / double(args.levels.at[0].size);
}

// The tolerance follows the net charge, which is far below the peak density where a faint beam is beside a neutral
// plasma.
FN void check_convergence(int cycle, double largest_residual) {
    const double failing_fraction = 1e-3;
    double scale = mean_of(TOTAL_MAGNITUDE), excess = largest_residual - args.charge_unit;
    if (excess > args.relative_tolerance * scale || excess > args.max_tolerance)
        atomic_store(args.cycle_needed.at[cycle + 1], 1);
    if (cycle == MAX_CYCLES - 1 && excess > failing_fraction * scale) atomic_store(args.has_failed.at[0], 1);
}

// Writes the residual to `spare`, and returns the greater of `largest` and its magnitude.
FN double find_residual(MultigridLevel level, Strip strip, double largest) {
    FOR_STRIP(x, strip) {
        double node_residual = residual(level, strip, x, args.phi);
        args.spare.at[strip.row + x] = node_residual;
        largest = node_residual > largest ? node_residual : -node_residual > largest ? -node_residual : largest;
    }
    return largest;
}

// Along one axis, the nodes of the other level that may lie within a coarse cell of node i, and the hat function's
// value at each. `ratio` is the other level's cells over this level's. `slope` is 1 / ratio in restriction, and
// otherwise 1.
CONST int TRANSFER_POINTS = 4;
struct TransferStencil {
    int first, count;
    double weights[TRANSFER_POINTS];
};

FN TransferStencil transfer_stencil(int i, double ratio, double slope) {
    double centre = ratio * double(i);
    TransferStencil stencil;
    stencil.count = ratio > 1 ? TRANSFER_POINTS : ratio < 1 ? 2 : 1;
    stencil.first = int(centre) - int(ratio > 1);
    UNROLL for (int j = 0; j < TRANSFER_POINTS; ++j) {
        double away = (double(stencil.first + j) - centre) * slope, hat = 1 - (away < 0 ? -away : away);
        stencil.weights[j] = hat > 0 ? hat * slope : double(0);
    }
    return stencil;
}

// Restriction takes the finer level's residual as this one's charge. Prolongation adds the coarser level's potential.
FN void transfer(MultigridLevel level, Strip strip, MultigridLevel other, bool restricting) {
    double ratio[3], slope[3];
    UNROLL for (int a = 0; a < 3; ++a) {
        ratio[a] = double(other.cells[a]) / double(level.cells[a]);
        slope[a] = restricting ? 1 / ratio[a] : double(1);
    }
    TransferStencil along_y = transfer_stencil(strip.y, ratio[1], slope[1]),
                    along_z = transfer_stencil(strip.z, ratio[2], slope[2]);
    PTR(double) from = restricting ? args.spare : args.phi;
    FOR_STRIP(x, strip) {
        TransferStencil along_x = transfer_stencil(x, ratio[0], slope[0]);
        double sum = 0;
        for (int k = 0; k < along_z.count; ++k) {
            for (int j = 0; j < along_y.count; ++j) {
                double across = along_z.weights[k] * along_y.weights[j];
                if (across == 0) continue;
                int row = row_of(other, along_y.first + j, along_z.first + k);
                for (int i = 0; i < along_x.count; ++i) {
                    sum += across * along_x.weights[i] * from.at[row + wrapped(along_x.first + i, other.points[0])];
                }
            }
        }
        if (restricting) args.rho.at[strip.row + x] = sum;
        args.phi.at[strip.row + x] = restricting ? double(0) : args.phi.at[strip.row + x] + sum;
    }
}

FN int64 net_charge(int node) { return args.charge.at[node] + args.background.at[node]; }

FN void measure_charge(MultigridLevel level, int first, int end) {
    FOR_LANES(i, 0, TEAM_SUMS) clear_sum(i);
    team_sync();
    int64 total = int64(0), magnitude = int64(0);
    for (int s = first + warp(); s < end; s += WARPS) {
        Strip strip = strip_of(level, s, false);
        FOR_STRIP(x, strip) {
            int64 charge = net_charge(strip.row + x);
            total += charge;
            magnitude += charge < int64(0) ? -charge : charge;
        }
    }
    add_to_sum(TOTAL_CHARGE, total);
    add_to_sum(TOTAL_MAGNITUDE, magnitude);
    team_sync();
    FOR_LANES(i, 0, TEAM_SUMS) atomic_add_wide(args.totals.at[i], sum_at(i));
}

// A periodic box has a solution only if it is neutral, so what rounding has left of its mean is removed.
FN void load_charge(Strip strip) {
    double mean = args.periodic[0] + args.periodic[1] + args.periodic[2] == 3 ? mean_of(TOTAL_CHARGE) : double(0);
    FOR_STRIP(x, strip) args.rho.at[strip.row + x] = args.charge_unit * double(net_charge(strip.row + x)) - mean;
}

// On a line, two running sums solve the equation from a given slope at the first node. This shoots from the slope 0,
// and then from the slope that brings the potential back to zero at the last node, which rounds less.
FN void solve_line(MultigridLevel level) {
    int cells = level.cells[0];
    double spacing_squared = 1 / level.inverse_dx2[0], missed_slope = 0;
    for (int shot = 0; shot < 2; ++shot) {
        double slope = -missed_slope, phi = slope;
        for (int x = 1; x < cells; ++x) {
            args.phi.at[x] = phi;
            slope -= spacing_squared * args.rho.at[x];
            phi += slope;
        }
        missed_slope = phi / double(cells);
    }
    for (int x = 1; x < cells; ++x) args.phi.at[x] -= missed_slope * double(x);
}

// E -= grad phi, at the staggered points. The electrodes' potential is added to the charge's, except along a wall.
FN void add_field(MultigridLevel level, Strip strip) {
    FOR_STRIP(x, strip) {
        int here = strip.row + x;
        int next[3] = {strip.row + wrapped(x + 1, level.points[0]), strip.neighbour_rows[1] + x,
                       strip.neighbour_rows[3] + x};
        bool walls[3] = {is_wall(level, 0, x), is_wall(level, 1, strip.y), is_wall(level, 2, strip.z)};
        UNROLL for (int a = 0; a < 3; ++a) {
            double drop = args.phi.at[here] - args.phi.at[next[a]];
            for (int k = 0; k < args.electrodes && !walls[(a + 1) % 3] && !walls[(a + 2) % 3]; ++k)
                drop += args.voltages[k] * (args.vacuum_potentials[k].at[here] - args.vacuum_potentials[k].at[next[a]]);
            args.electric[a].at[here] += real(drop * args.inverse_spacing[a]);
        }
    }
}

FN void run_stage(MultigridStage stage) {
    MultigridLevel level = args.levels.at[stage.level];
    int first = team() * level.strips_per_team, end = min(first + level.strips_per_team, level.strips);
    if (stage.kind == MEASURE_CHARGE) {
        measure_charge(level, first, end);
        return;
    }
    if (stage.kind == SOLVE_LINE) {
        if (lane() == 0) solve_line(level);
        return;
    }
    double largest_residual = 0;
    bool restricting = stage.kind == RESTRICT_RESIDUAL, back = stage.kind == JACOBI_FROM_SPARE;
    for (int s = first + warp(); s < end; s += WARPS) {
        Strip strip = strip_of(level, s, stage.kind == ADD_FIELD);
        if (stage.kind == LOAD_CHARGE) {
            load_charge(strip);
        } else if (stage.kind == JACOBI_TO_SPARE || back) {
            jacobi_sweep(level, strip, stage.damping, back ? args.spare : args.phi, back ? args.phi : args.spare);
        } else if (stage.kind == FIND_RESIDUAL) {
            largest_residual = find_residual(level, strip, largest_residual);
        } else if (stage.kind == PROLONG || restricting) {
            transfer(level, strip, args.levels.at[stage.level + (restricting ? -1 : 1)], restricting);
        } else {
            add_field(level, strip);
        }
    }
    if (stage.kind == FIND_RESIDUAL && stage.level == 0) check_convergence(stage.cycle, largest_residual);
}

FN void run() {
    for (int s = args.first_stage; s < args.end_stage; ++s) {
        MultigridStage stage = args.stages.at[s];
        if (stage.cycle == 0 || atomic_load(args.cycle_needed.at[stage.cycle]) != 0) run_stage(stage);
        team_sync();
    }
}
#endif
#endif
