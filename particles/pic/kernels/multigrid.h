// The stages of a multigrid solve of -laplacian phi = rho, in float64, with phi = 0 on the walls.
//
// A launch runs a list of stages: one that is spread over many teams, or several small ones in a single team. Coarse
// nodes need not lie on fine ones, so any number of cells serves. Prolongation is linear interpolation, and restriction
// is its transpose.
#include "particles/pic/kernels/grid.h"

BEGIN_KERNEL_TYPES
CONST int TAKE_CHARGE = 0, RELAX = 1, RELAX_BACK = 2, FIND_RESIDUAL = 3, RESTRICT_RESIDUAL = 4, PROLONG = 5;
CONST int GIVE_FIELD = 6;

struct MultigridLevel {
    double stiffness[3];  // 1 / dx^2; or 0, along a periodic axis with one node
    int points[3], cells[3];
    int offset, size;  // of its points in the arrays
};
DECLARE_PTR(MultigridLevel, 8)

struct MultigridStage {
    double damping;  // of a Jacobi sweep, over the operator's diagonal
    int kind, level;
    int cycle;  // it is skipped unless that cycle is wanted
    int unused;
};
DECLARE_PTR(MultigridStage, 8)

struct MultigridArgs {
    CONST_PTR(MultigridLevel) levels;
    CONST_PTR(MultigridStage) stages;
    PTR(double) phi, spare, rho;
    PTR(int) wanted;  // [cycle]. The one before sets it, if it finds a residual above the tolerance
    CONST_PTR(int64) charge, background;
    PTR(real) electric[3];
    double per_charge;  // rho, for a sum of 1
    double tolerance;
    double inverse_spacing[3];
    int periodic[3];
    int first_stage, end_stage, points_per_team;
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
LARGE_ARGUMENTS(MultigridArgs)

struct Node {
    int at[3];
    int index;  // in the arrays
    bool on_wall;
};

FN Node node_of(MultigridLevel level, int i) {
    int row = i / level.points[0];
    Node node = {{i - row * level.points[0], row % level.points[1], row / level.points[1]}, level.offset + i, false};
    UNROLL for (int a = 0; a < 3; ++a) {
        if (args.periodic[a] == 0 && (node.at[a] == 0 || node.at[a] == level.cells[a])) node.on_wall = true;
    }
    return node;
}

FN int index_of(MultigridLevel level, int x, int y, int z) {
    return level.offset + (z * level.points[1] + y) * level.points[0] + x;
}

FN int wrapped(int i, int points) { return i < 0 ? i + points : i >= points ? i - points : i; }

FN int index_beside(MultigridLevel level, Node node, int a, int direction) {
    int stride = (a > 0 ? level.points[0] : 1) * (a > 1 ? level.points[1] : 1);
    return node.index + (wrapped(node.at[a] + direction, level.points[a]) - node.at[a]) * stride;
}

FN double residual(MultigridLevel level, Node node, PTR(double) phi) {
    if (node.on_wall) return double(0);
    double sum = args.rho.at[node.index], own = phi.at[node.index];
    UNROLL for (int a = 0; a < 3; ++a) {
        double below = phi.at[index_beside(level, node, a, -1)], above = phi.at[index_beside(level, node, a, 1)];
        sum += level.stiffness[a] * ((below - own) + (above - own));
    }
    return sum;
}

// The nodes of one level that lie within a coarse cell of a node of another, along one axis, and the tent's value at
// each.
CONST int MOST_TAPS = 4;
struct Taps {
    int first, count;
    double weights[MOST_TAPS];
};

FN Taps taps_around(int i, int own_cells, int other_cells) {
    Taps taps = {i, 1, {double(1), double(0), double(0), double(0)}};
    if (own_cells == other_cells) return taps;
    double ratio = double(other_cells) / double(own_cells), centre = ratio * double(i);
    double reach = ratio > 1 ? ratio : double(1), slope = 1 / reach;
    taps.count = ratio > 1 ? MOST_TAPS : 2;
    taps.first = int(centre - reach + MOST_TAPS) - MOST_TAPS + 1;
    UNROLL for (int j = 0; j < MOST_TAPS; ++j) {
        double away = (double(taps.first + j) - centre) * slope, tent = 1 - (away < 0 ? -away : away);
        taps.weights[j] = tent > 0 ? tent * slope : double(0);
    }
    return taps;
}

// Another level's values, weighted around a node of this one.
FN double resampled(MultigridLevel level, Node node, MultigridLevel other, PTR(double) values) {
    if (node.on_wall) return double(0);
    Taps x = taps_around(node.at[0], level.cells[0], other.cells[0]);
    Taps y = taps_around(node.at[1], level.cells[1], other.cells[1]);
    Taps z = taps_around(node.at[2], level.cells[2], other.cells[2]);
    double sum = 0;
    for (int k = 0; k < z.count; ++k) {
        for (int j = 0; j < y.count; ++j) {
            int row = index_of(other, 0, wrapped(y.first + j, other.points[1]), wrapped(z.first + k, other.points[2]));
            double across = z.weights[k] * y.weights[j];
            for (int i = 0; i < x.count; ++i) {
                sum += across * x.weights[i] * values.at[row + wrapped(x.first + i, other.points[0])];
            }
        }
    }
    return sum;
}

FN void give_field(MultigridLevel level, Node node) {
    UNROLL for (int a = 0; a < 3; ++a) {
        double fall = args.phi.at[node.index] - args.phi.at[index_beside(level, node, a, 1)];
        args.electric[a].at[node.index] += real(fall * args.inverse_spacing[a]);
    }
}

FN void run_stage(MultigridStage stage) {
    MultigridLevel level = args.levels.at[stage.level];
    int first = team() * args.points_per_team, end = min(first + args.points_per_team, level.size);
    bool unsolved = false;
    FOR_LANES(i, first, end) {
        Node node = node_of(level, i);
        int here = node.index;
        if (stage.kind == TAKE_CHARGE) {
            args.rho.at[here] = args.per_charge * double(args.charge.at[here] + args.background.at[here]);
        } else if (stage.kind == RELAX) {
            args.spare.at[here] = args.phi.at[here] + stage.damping * residual(level, node, args.phi);
        } else if (stage.kind == RELAX_BACK) {
            args.phi.at[here] = args.spare.at[here] + stage.damping * residual(level, node, args.spare);
        } else if (stage.kind == FIND_RESIDUAL) {
            double left = residual(level, node, args.phi);
            args.spare.at[here] = left;
            unsolved = unsolved || left > args.tolerance || left < -args.tolerance;
        } else if (stage.kind == RESTRICT_RESIDUAL) {
            args.rho.at[here] = resampled(level, node, args.levels.at[stage.level - 1], args.spare);
            args.phi.at[here] = 0;
        } else if (stage.kind == PROLONG) {
            args.phi.at[here] += resampled(level, node, args.levels.at[stage.level + 1], args.phi);
        } else {
            give_field(level, node);
        }
    }
    if (unsolved && stage.level == 0) atomic_store(args.wanted.at[stage.cycle + 1], 1);
}

FN void run() {
    for (int s = args.first_stage; s < args.end_stage; ++s) {
        MultigridStage stage = args.stages.at[s];
        if (stage.cycle == 0 || atomic_load(args.wanted.at[stage.cycle]) != 0) run_stage(stage);
        team_sync();
    }
}
#endif
