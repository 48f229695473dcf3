// Finds each bin's range among the sorted pairs, and puts the bin in a bucket by the length of its list. A warp has a
// bin. Unless the longest lists begin first, a frame ends with a few warps blending them on an idle device.
#ifndef TRINE_SPLATTING_RENDER_FIND_LISTS_H
#define TRINE_SPLATTING_RENDER_FIND_LISTS_H

#include "splatting/render/bins.h"

BEGIN_KERNEL_TYPES
CONST int BINS_PER_TEAM = 8;

struct FindListsArgs {
    CONST_PTR(int) pair_count;
    CONST_PTR(uint) keys;
    PTR(int) bucket_sizes;
    PTR(BinList) lists;  // [bucket, count], where count is the bins of all views
    int count, per_view, view_bits, unused;
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
ARGUMENTS(FindListsArgs)

CONST int SHORT_LIST = 16;  // a list of this length is in the last bucket

// The CPU uses one bucket. Its threads take long ranges of consecutive teams, and one must not get all the long lists.
FN int bucket_of(Slice list) {
    int doublings = int(log2(float(max(list.end - list.first, SHORT_LIST)) / float(SHORT_LIST)));
    return LANES > 1 ? max(LENGTH_BUCKETS - 1 - doublings, 0) : 0;
}

// A lower bound: the first pair whose bin's key is not below `key`. It is a (WARP + 1)-ary search, in which each lane
// probes one place in a round.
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
        int key = bin_key(bin / args.per_view, bin % args.per_view, args.per_view, args.view_bits);
        BinList list = {bin, {first_pair(key), first_pair(key + 1)}};
        if (warp_lane() != 0) continue;
        int bucket = bucket_of(list.pairs);
        ASSERT(list.pairs.first <= list.pairs.end);
        args.lists.at[bucket * args.count + atomic_add(args.bucket_sizes.at[bucket], 1)] = list;
    }
}
#endif
#endif
