// Finds each bin's list among the sorted pairs, and files the bin by its length. Unless the longest begin first, a
// frame ends with a few warps walking long lists on an idle device.
#ifndef TRINE_SPLATTING_RENDER_FIND_LISTS_H
#define TRINE_SPLATTING_RENDER_FIND_LISTS_H

#include "splatting/render/footprint.h"

BEGIN_KERNEL_TYPES
CONST int BINS_PER_TEAM = 8;

struct FindListsArgs {
    CONST_PTR(int) pair_count;
    CONST_PTR(uint) keys;
    PTR(int) class_sizes;
    PTR(BinList) lists;  // [class, count]
    int count, per_view, parted_bits, unused;
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
ARGUMENTS(FindListsArgs)

CONST int SHORT_LIST = 16;  // is in the last class

// The CPU's threads begin with long runs of teams, so there one must not get all the long lists.
FN int class_of(Slice list) {
    int doublings = int(log2(float(max(list.end - list.first, SHORT_LIST)) / float(SHORT_LIST)));
    return LANES > 1 ? max(CLASSES - 1 - doublings, 0) : 0;
}

// The first pair whose key is not below this one. Each of the warp's lanes tries one place in a round.
FN int first_pair(int key) {
    int low = 0, high = args.pair_count.at[0];
    while (low < high) {
        int stride = (high - low) / (WARP + 1) + 1, tried = low + stride * (warp_lane() + 1) - 1;
        bool below = tried < high && int(args.keys.at[tried] & ((1u << BIN_BITS) - 1u)) < key;
        int passed = bitCount(warp_ballot(below));
        low += passed * stride;
        if (passed < WARP) high = min(high, low + stride - 1);
    }
    return low;
}

FN void run() {
    int end = min((team() + 1) * BINS_PER_TEAM, args.count);
    for (int bin = team() * BINS_PER_TEAM + warp(); bin < end; bin += WARPS) {
        int key = bin_key(bin / args.per_view, bin % args.per_view, args.per_view, args.parted_bits);
        BinList list = {bin, {first_pair(key), first_pair(key + 1)}};
        if (warp_lane() != 0) continue;
        int own_class = class_of(list.pairs);
        args.lists.at[own_class * args.count + atomic_add(args.class_sizes.at[own_class], 1)] = list;
    }
}
#endif
#endif
