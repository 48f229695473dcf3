// Collectives over a whole team, written once in the dialect. Every lane must call them.

// Like FOR_LANES, but all lanes make every trip, so the body may call collectives. It must test i < count.
#define FOR_ROUNDS(i, count) for (int i = lane(), i##_end = (count) + lane(); (i) < i##_end; (i) += LANES)

// Loops within one lane, which are never unrolled: a warp would diverge among the unrolled copies and their remainders.
#define FOR_STEPS(i, begin, end, stride) NO_UNROLL for (int i = (begin); (i) < (end); (i) += ROLLED(stride))
#define FOR_RANGE(i, begin, end) FOR_STEPS(i, begin, end, 1)

// How many independent loads a lane should issue before it uses any, so that their latencies overlap on a GPU.
CONST int AT_ONCE = LANES > 1 ? 4 : 1;

CONST int WARPS = LANES / WARP;
#if WIDE_TEAM
SHARED(float, team_partial_sums, WARPS)
SHARED(uint, team_partial_counts, WARPS)
#endif

// This lane's warp within the team, and its index within that warp.
FN int warp() { return int(uint(lane()) / uint(WARP)); }
FN int warp_lane() { return lane() & (WARP - 1); }

// The value of the lane whose index in the warp differs from this one's in the bits of `distance`.
FN float warp_shuffle_xor(float own, int distance) { return warp_read(own, warp_lane() ^ distance); }
FN uint warp_shuffle_xor(uint own, int distance) { return warp_read(own, warp_lane() ^ distance); }
FN vec3 warp_shuffle_xor(vec3 own, int distance) {
    return vec3(warp_shuffle_xor(own.x, distance), warp_shuffle_xor(own.y, distance),
                warp_shuffle_xor(own.z, distance));
}

// The sum of x over the team, added in a fixed order.
FN float team_sum(float x) {
    float sum = warp_sum(x);
#if WIDE_TEAM
    team_sync();
    if (lane() % WARP == 0) team_partial_sums[lane() / WARP] = sum;
    team_sync();
    sum = 0.0f;
    for (int w = 0; w < WARPS; ++w) sum += team_partial_sums[w];
#endif
    return sum;
}

// Reserves `count` slots for this lane at the end of a list, by a prefix sum in lane order. Returns the first slot, and
// adds the whole team's count to `size`, which must be the same on every lane.
FN uint team_append(uint count, REF(uint) size) {
    uint below = warp_prefix(count);
    uint in_warp = warp_read(below + count, WARP - 1);
    uint first = size + below;
#if WIDE_TEAM
    team_sync();
    if (lane() % WARP == 0) team_partial_counts[lane() / WARP] = in_warp;
    team_sync();
    for (int w = 0; w < WARPS; ++w) {
        if (w < lane() / WARP) first += team_partial_counts[w];
        size += team_partial_counts[w];
    }
#else
    size += in_warp;
#endif
    return first;
}

FN int team_append(int count, REF(int) size) {
    uint grown = uint(size), first = team_append(uint(count), grown);
    size = int(grown);
    return int(first);
}

FN bool team_any(bool vote) {
#if WIDE_TEAM
    int votes = 0;
    team_append(int(vote), votes);
    return votes > 0;
#else
    return warp_ballot(vote) != 0u;
#endif
}
