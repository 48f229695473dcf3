// The solve of the quasi-neutrality equation, in five passes. The columns of P are the field-aligned basis functions at
// the mesh's nodes (basis.h), and G is the inverse of the field operator in that basis (field_operator.h).
//
//     COLLECT        s = the charge at each node, from its triangles' sums, which are cleared
//     PROJECT        p = P^H s
//     APPLY_INVERSE  c = G p
//     EXPAND         Phi = P c
//     TABULATE       Phi as a quadratic in each triangle, for the gather
//
// P's entries B_j(r) exp(-i m theta*) are cheaper to compute than to fetch. If ranks share the markers, COLLECT leaves
// s as integers for them to add up, and RECEIVE then converts the total.
#ifndef TRINE_PARTICLES_GYRO_KERNELS_SOLVE_H
#define TRINE_PARTICLES_GYRO_KERNELS_SOLVE_H

#include "compute/dialect/wide.h"
#include "particles/gyro/kernels/triangles.h"

BEGIN_KERNEL_TYPES
CONST int COLLECT = 0, PROJECT = 1, APPLY_INVERSE = 2, EXPAND = 3, TABULATE = 4, RECEIVE = 5;
CONST int ITEMS_PER_TEAM = 128;  // nodes or triangles

/// The range of nodes where a radial B-spline is not zero, and its lowest poloidal mode number.
struct FilterSpline {
    int begin, end, first_m;
};
DECLARE_PTR(FilterSpline, 4)

struct FieldSolveArgs {
    Triangles mesh;
    CONST_PTR(int) corners;          // [triangle - 1][node]
    CONST_PTR(int) first_incidence;  // [node + 1]: where its entries begin in `incidences`
    CONST_PTR(int) incidences;       // triangle * NODE_SLOTS + k, for each triangle that has the node as its k-th
    CONST_PTR(float) along;          // each node's radius, in knot spacings
    CONST_PTR(float) angle;          // and its theta*, in turns
    CONST_PTR(FilterSpline) splines;
    CONST_PTR(vec2) inverse_operator;  // G
    PTR(int64) sums;
    PTR(int64) node_sums;                    // [node][real, imaginary], if `multiple_ranks`
    PTR(float) real_parts, imaginary_parts;  // of s at the nodes, and then of Phi
    PTR(vec2) record;                        // [slot][p, c][column]
    PTR(Quadratic) potential;
    int nodes, triangles, order, spline_count, width, copies, sums_per_copy, pass, slot, multiple_ranks;
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
LARGE_ARGUMENTS(FieldSolveArgs)

#include "particles/gyro/kernels/complex.h"

FN int columns() { return args.spline_count * args.width; }
FN int projected(int column) { return 2 * args.slot * columns() + column; }
FN int coefficient(int column) { return projected(column) + columns(); }

FN vec2 at_node(int node) { return vec2(args.real_parts.at[node], args.imaginary_parts.at[node]); }

FN float spline(int j, float knots) {
    float off_centre = abs(knots - float(j) - 1.5f);
    float wide = max(1.5f - off_centre, 0.0f), narrow = max(0.5f - off_centre, 0.0f);
    return 0.5f * wide * wide - 1.5f * narrow * narrow;
}

FN void store_sum(int at, float re, float im) {
    vec2 sum = vec2(team_sum(re), team_sum(im));
    if (lane() == 0) args.record.at[at] = sum;
}

FN void set_charge(int node, int64 re, int64 im) {
    args.real_parts.at[node] = float(re);
    args.imaginary_parts.at[node] = float(im);
}

// No sum is cleared before all are read, so that their loads can overlap.
FN void collect(int node) {
    int64 re = 0, im = 0;
    int first = args.first_incidence.at[node], end = args.first_incidence.at[node + 1];
    FOR_RANGE(copy, 0, args.copies) {
        NO_UNROLL for (int next = first; next < end; next += AT_ONCE) {
            FOR_OWNED(k, AT_ONCE) {
                int at = copy * args.sums_per_copy + 2 * args.incidences.at[min(next + k, end - 1)];
                re += int64(next + k < end) * args.sums.at[at];
                im += int64(next + k < end) * args.sums.at[at + 1];
            }
        }
        FOR_RANGE(k, first, end) {
            int at = copy * args.sums_per_copy + 2 * args.incidences.at[k];
            args.sums.at[at] = 0;
            args.sums.at[at + 1] = 0;
        }
    }
    if (args.multiple_ranks == 0) {
        set_charge(node, re, im);
    } else {
        args.node_sums.at[2 * node] = re;
        args.node_sums.at[2 * node + 1] = im;
    }
}

FN void receive(int node) { set_charge(node, args.node_sums.at[2 * node], args.node_sums.at[2 * node + 1]); }

FN void project(int column) {
    int j = column / args.width;
    FilterSpline own = args.splines.at[j];
    float m = float(own.first_m + column % args.width), re = 0.0f, im = 0.0f;
    FOR_LANES(node, own.begin, own.end) {
        vec2 term = times(at_node(node), phasor(m * args.angle.at[node]));
        float height = spline(j, args.along.at[node]);
        re += height * term.x;
        im += height * term.y;
    }
    store_sum(projected(column), re, im);
}

FN void apply_inverse(int row) {
    float re = 0.0f, im = 0.0f;
    int first = row * columns(), charge = projected(0);
    FOR_LANES(column, 0, columns()) {
        vec2 term = times(args.inverse_operator.at[first + column], args.record.at[charge + column]);
        re += term.x;
        im += term.y;
    }
    store_sum(coefficient(row), re, im);
}

// A lane's nodes: one on a GPU, and all the team's on the CPU.
CONST int LANE_NODES = ITEMS_PER_TEAM / LANES;
OWNED float along[LANE_NODES];
OWNED float angle[LANE_NODES];
OWNED float turn[2][LANE_NODES];
OWNED float total[2][LANE_NODES];

// A spline's harmonics are a polynomial in exp(-i theta*), which Horner's rule evaluates.
FN void add_spline(int j) {
    float sum[2][LANE_NODES];
    FOR_ROW(k, LANE_NODES) sum[0][k] = sum[1][k] = 0.0f;
    for (int power = args.width - 1; power >= 0; --power) {
        vec2 next = args.record.at[coefficient(j * args.width + power)];
        FOR_ROW(k, LANE_NODES) {
            vec2 turned = times(vec2(sum[0][k], sum[1][k]), vec2(turn[0][k], turn[1][k]));
            sum[0][k] = turned.x + next.x;
            sum[1][k] = turned.y + next.y;
        }
    }
    float first_m = float(args.splines.at[j].first_m);
    FOR_ROW(k, LANE_NODES) {
        vec2 term = times(vec2(sum[0][k], sum[1][k]), phasor(-first_m * angle[k]));
        total[0][k] += spline(j, along[k]) * term.x;
        total[1][k] += spline(j, along[k]) * term.y;
    }
}

// Nodes are in the order of their radii.
FN void expand(int first) {
    FOR_OWNED(k, LANE_NODES) {
        along[k] = args.along.at[min(first + k, args.nodes - 1)];
        angle[k] = args.angle.at[min(first + k, args.nodes - 1)];
    }
    FOR_ROW(k, LANE_NODES) {
        vec2 step = phasor(-angle[k]);
        turn[0][k] = step.x;
        turn[1][k] = step.y;
        total[0][k] = total[1][k] = 0.0f;
    }
    for (int j = max(int(along[0]) - 2, 0); j <= min(int(along[LANE_NODES - 1]), args.spline_count - 1); ++j)
        add_spline(j);
    FOR_OWNED(k, LANE_NODES) {
        if (first + k >= args.nodes) continue;
        args.real_parts.at[first + k] = total[0][k];
        args.imaginary_parts.at[first + k] = total[1][k];
    }
}

struct Taylor {
    float value, x, z, xx, xz, zz;
};

// The value and the derivatives at corner 0. A linear element's mid-edge values are the means of the edges' ends.
FN Taylor taylor_of(PTR(float) values, int triangle, vec4 g) {
    int first = (triangle - 1) * 3 * args.order;
    float f[MAX_TRIANGLE_NODES];
    UNROLL for (int k = 0; k < 3; ++k) f[k] = values.at[args.corners.at[first + k]];
    UNROLL for (int k = 0; k < 3; ++k) {
        f[3 + k] = args.order == 2 ? values.at[args.corners.at[first + 3 + k]] : 0.5f * (f[k] + f[(k + 1) % 3]);
    }
    // By the barycentric coordinates, and then by the chain rule.
    float d1 = 4.0f * f[3] - 3.0f * f[0] - f[1], d2 = 4.0f * f[5] - 3.0f * f[0] - f[2];
    float d11 = 4.0f * (f[0] + f[1] - 2.0f * f[3]), d22 = 4.0f * (f[0] + f[2] - 2.0f * f[5]);
    float d12 = 4.0f * (f[0] + f[4] - f[3] - f[5]);
    vec2 by_x = vec2(d11 * g.x + d12 * g.z, d12 * g.x + d22 * g.z);
    vec2 by_z = vec2(d11 * g.y + d12 * g.w, d12 * g.y + d22 * g.w);
    Taylor taylor = {f[0],
                     d1 * g.x + d2 * g.z,
                     d1 * g.y + d2 * g.w,
                     by_x.x * g.x + by_x.y * g.z,
                     by_x.x * g.y + by_x.y * g.w,
                     by_z.x * g.y + by_z.y * g.w};
    return taylor;
}

FN void tabulate(int triangle) {
    vec4 gradients = args.mesh.gradients.at[triangle];
    vec2 origin = args.mesh.origins.at[triangle];
    Taylor re = taylor_of(args.real_parts, triangle, gradients),
           im = taylor_of(args.imaginary_parts, triangle, gradients);
    args.potential.at[triangle].value_and_origin = vec4(re.value, im.value, origin.x, origin.y);
    args.potential.at[triangle].gradient = vec4(re.x, im.x, re.z, im.z);
    args.potential.at[triangle].gradient_by_x = vec4(re.xx, im.xx, re.xz, im.xz);
    args.potential.at[triangle].gradient_by_z = vec4(re.xz, im.xz, re.zz, im.zz);
}

FN void run() {
    int first = team() * ITEMS_PER_TEAM;
    if (args.pass == COLLECT) {
        FOR_LANES(node, first, min(first + ITEMS_PER_TEAM, args.nodes)) collect(node);
    } else if (args.pass == RECEIVE) {
        FOR_LANES(node, first, min(first + ITEMS_PER_TEAM, args.nodes)) receive(node);
    } else if (args.pass == PROJECT) {
        project(team());
    } else if (args.pass == APPLY_INVERSE) {
        apply_inverse(team());
    } else if (args.pass == EXPAND) {
        expand(first + lane() * LANE_NODES);
    } else {
        FOR_LANES(triangle, first, min(first + ITEMS_PER_TEAM, args.triangles)) tabulate(triangle + 1);
    }
}
#endif
#endif
