// Finds each bin's list among the sorted pairs, and a key that puts the longest first. A frame would otherwise end
// with a few warps walking long lists on an idle device.
#include "splatting/render/footprint.h"

BEGIN_KERNEL_TYPES
CONST int URGENCY_BITS = 8;
CONST int BINS_PER_TEAM = 8;

struct FindListsArgs {
    CONST_PTR(int) pair_count;
    CONST_PTR(uint) keys;
    PTR(Span) lists;
    PTR(uint) urgencies;
    PTR(uint) bins;
    PTR(int) bin_count;
    int count, unused;
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
ARGUMENTS(FindListsArgs)

CONST float URGENCY_PER_DOUBLING = 8.0f;

// The first pair whose bin is not below this one. Each of the warp's lanes tries one place in a round.
FN int first_pair(int bin) {
    int low = 0, high = args.pair_count.at[0];
    while (low < high) {
        int stride = (high - low) / (WARP + 1) + 1, tried = low + stride * (warp_lane() + 1) - 1;
        bool below = tried < high && int(args.keys.at[tried] & ((1u << BIN_BITS) - 1u)) < bin;
        int passed = bitCount(warp_ballot(below));
        low += passed * stride;
        if (passed < WARP) high = min(high, low + stride - 1);
    }
    return low;
}

FN void run() {
    int end = min((team() + 1) * BINS_PER_TEAM, args.count);
    for (int bin = team() * BINS_PER_TEAM + warp(); bin < end; bin += WARPS) {
        Span list = {first_pair(bin), first_pair(bin + 1)};
        if (warp_lane() != 0) continue;
        args.lists.at[bin] = list;
        args.urgencies.at[bin] = ~uint(URGENCY_PER_DOUBLING * log2(float(list.end - list.first + 1)));
        args.bins.at[bin] = uint(bin);
    }
    if (team() == 0 && lane() == 0) args.bin_count.at[0] = args.count;
}
#endif
