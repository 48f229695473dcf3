// An exclusive prefix sum by reduce-then-scan, so that no team waits for another. Each team has one segment of the
// input. The first launch sums each segment. The second scans it, starting from the sum of the earlier segments.
#ifndef TRINE_COMPUTE_KERNELS_SCAN_H
#define TRINE_COMPUTE_KERNELS_SCAN_H

#include "compute/kernels/wide_sum.h"

BEGIN_KERNEL_TYPES
CONST int SUM_SEGMENTS = 1, SCAN_SEGMENTS = 2;  // one launch can do both if there is one segment
CONST int SCAN_GRAIN = 2048;                    // a segment is a whole number of these

struct ScanArgs {
    PTR(uint) values;
    PTR(WideSum) segment_sums;
    PTR(WideSum) total;
    int count, segments, stages, unused;
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
ARGUMENTS(ScanArgs)

CONST int VALUES_PER_LANE = LANES > 1 ? 8 : 64;  // the values that a lane holds at once
CONST int ROUND = LANES * VALUES_PER_LANE;

FN WideSum plus(WideSum a, uint low, uint high) {
    WideSum sum = {a.low + low, a.high + high + uint(a.low + low < low)};
    return sum;
}

FN uint team_total(uint x) {
    uint total = 0u;
    team_append(x, total);
    return total;
}

// The low words are added as 16-bit halves, which leaves room for their carries.
FN WideSum team_total(WideSum x) {
    WideSum sum = {team_total(x.low & 0xffffu), team_total(x.high)};
    uint middle = team_total(x.low >> 16);
    return plus(sum, middle << 16, middle >> 16);
}

FN void sum_segment(int first, int end) {
    WideSum sum = {0u, 0u};
    for (int round_first = first; round_first < end; round_first += ROUND) {
        FOR_OWNED(k, VALUES_PER_LANE) {
            int i = round_first + k * LANES + lane();
            sum = plus(sum, i < end ? args.values.at[i] : 0u, 0u);
        }
    }
    sum = team_total(sum);
    if (lane() == 0) args.segment_sums.at[team()] = sum;
}

FN WideSum sum_of_segments(int count) {
    WideSum sum = {0u, 0u};
    FOR_LANES(i, 0, count) sum = plus(sum, args.segment_sums.at[i].low, args.segment_sums.at[i].high);
    return team_total(sum);
}

// Each round's values are held in warp-striped order.
FN void scan_segment(int first, int end, uint before) {
    for (int round_first = first; round_first < end; round_first += ROUND) {
        int own = round_first + lane() / WARP * WARP * VALUES_PER_LANE + lane() % WARP;
        uint held[VALUES_PER_LANE], in_warp = 0u;
        FOR_OWNED(k, VALUES_PER_LANE) held[k] = own + k * WARP < end ? args.values.at[own + k * WARP] : 0u;
        FOR_OWNED(k, VALUES_PER_LANE) {
            uint lower = in_warp + warp_prefix(held[k]);
            in_warp = warp_read(lower + held[k], WARP - 1);
            held[k] = lower;
        }
        uint start = team_append(lane() % WARP == WARP - 1 ? in_warp : 0u, before);
        FOR_OWNED(k, VALUES_PER_LANE) {
            if (own + k * WARP < end) args.values.at[own + k * WARP] = start + held[k];
        }
    }
}

FN void run() {
    int count = args.count;
    int segment = (count / (args.segments * SCAN_GRAIN) + 1) * SCAN_GRAIN;
    int first = team() * segment, end = min(first + segment, count);
    if (first > count) return;
    if ((args.stages & SUM_SEGMENTS) != 0) sum_segment(first, end);
    if ((args.stages & SCAN_SEGMENTS) == 0) return;
    WideSum before = sum_of_segments(team());
    scan_segment(first, end, before.low);
    if (first + segment > count && lane() == 0) {
        args.total.at[0] = plus(before, args.segment_sums.at[team()].low, args.segment_sums.at[team()].high);
    }
}
#endif
#endif
