// One pass of the Onesweep radix sort (Adinets and Merrill, 2022). Each team moves a tile. A key with digit d goes to
//
//   (all keys with a lower digit) + (keys with d in earlier tiles) + (earlier keys with d in its own tile).
//
// count_digits has found the first term. The second comes by decoupled look-back over the status words of earlier
// tiles, which run at the same time. The tile is first sorted in shared memory, so that its writes are coalesced.
#ifndef TRINE_COMPUTE_KERNELS_SORT_PASS_H
#define TRINE_COMPUTE_KERNELS_SORT_PASS_H

#include "compute/kernels/digits.h"

#ifdef KERNEL_BODY
// A tile's status for a digit is one word, so it needs no fence. It is 0 at first, then 1 + the tile's own count (its
// aggregate), and at last the complement of the count in this and all earlier tiles (its inclusive prefix).
FN int aggregate_status(int count) { return count + 1; }
FN int inclusive_status(int count) { return ~count; }
FN bool is_inclusive(int status) { return status < 0; }
FN int count_in(int status) { return is_inclusive(status) ? ~status : status - 1; }

CONST int WARP_DIGITS = WARPS * DIGITS;
CONST int LOOK_BACK_WINDOW = 4;
CONST int RANK_BITS = 16, RANK_MASK = (1 << RANK_BITS) - 1;

SHARED(int, ticket, 1)
SHARED(int, counts, WARP_DIGITS)     // of each warp's keys; later, where they begin in the sorted tile
SHARED(int, output_offsets, DIGITS)  // from a place in the sorted tile to one in the output
SHARED(uint, sorted, TILE > WARP_DIGITS ? TILE : WARP_DIGITS)
#define PEERS sorted  // before the tile is sorted: for each warp and digit, a bit for each lane that has it

int tile, tile_size;
int ranks[KEYS_PER_LANE];  // of this lane's items in the sorted tile
int digit_counts[DIGITS_PER_LANE], digit_starts[DIGITS_PER_LANE];

FN int warp_digit_of(uint key) { return lane() / WARP * DIGITS + digit_of(key); }

// A ticket makes tiles begin in order, whichever teams the device starts first.
FN void take_tile(int count) {
    if (lane() == 0) ticket[0] = atomic_add(args.totals.at[TILES_BEGUN + args.pass], 1);
    FOR_LANES(i, 0, WARP_DIGITS) {
        counts[i] = 0;
        PEERS[i] = 0u;
    }
    team_sync();
    tile = ticket[0];
    tile_size = min(TILE, count - tile * TILE);
    ASSERT(tile_size > 0);
}

// The lanes of this warp that have the same digit.
FN uint match_digit(int warp_digit) {
    if (WARP == 1) return 1u;
    team_add(PEERS[warp_digit], 1u << (lane() % WARP));
    warp_sync();
    return PEERS[warp_digit];
}

// Counts each warp's keys, and numbers those of each digit from 1.
FN void rank_in_warps() {
    uint up_to_here = ~0u >> (31 - lane() % WARP);
    FOR_OWNED(k, KEYS_PER_LANE) {
        int warp_digit = warp_digit_of(items[k]);
        uint peers = match_digit(warp_digit);
        ranks[k] = counts[warp_digit] + bitCount(peers & up_to_here);
        warp_sync();
        bool is_last = peers <= up_to_here;
        if (is_last) counts[warp_digit] = ranks[k];
        if (is_last && WARP > 1) PEERS[warp_digit] = 0u;
        warp_sync();
    }
}

FN void publish_aggregates() {
    FOR_OWNED(k, DIGITS_PER_LANE) {
        digit_counts[k] = 0;
        for (int w = 0; w < WARPS; ++w) digit_counts[k] += counts[w * DIGITS + own_digit(k)];
        atomic_store(args.statuses.at[tile * DIGITS + own_digit(k)], aggregate_status(digit_counts[k]));
        args.next_statuses.at[tile * DIGITS + own_digit(k)] = 0;
    }
}

// The sorted tile is in order of digit, and then of warp.
FN void lay_out_tile() {
    int own = 0, all = 0;
    FOR_OWNED(k, DIGITS_PER_LANE) own += digit_counts[k];
    int place = team_append(own, all);
    FOR_OWNED(k, DIGITS_PER_LANE) {
        digit_starts[k] = place;
        for (int w = 0; w < WARPS; ++w) {
            int count = counts[w * DIGITS + own_digit(k)];
            counts[w * DIGITS + own_digit(k)] = place;
            place += count;
        }
    }
}

FN void sort_keys() {
    FOR_OWNED(k, KEYS_PER_LANE) {
        ranks[k] += counts[warp_digit_of(items[k])] - 1;
        ASSERT(ranks[k] >= 0 && ranks[k] < TILE);
        sorted[ranks[k]] = items[k];
    }
}

// Vulkan does not guarantee forward progress, so after max_polls this lane counts the other tile's keys itself.
FN int wait_for_status(int other, int digit) {
    NO_UNROLL for (int poll = 0; poll < args.max_polls; ++poll) {
        int status = atomic_load(args.statuses.at[other * DIGITS + digit]);
        if (status != 0) return status;
    }
    int count = 0;
    NO_UNROLL for (int i = other * TILE; i < (other + 1) * TILE; ++i) count += int(digit_of(args.keys.at[i]) == digit);
    return aggregate_status(count);
}

// Adds up earlier tiles' aggregates, back to an inclusive prefix. Loading several at once hides their latency.
FN int look_back(int digit) {
    int sum = 0, status = 0;
    for (int other = tile - 1; other >= 0 && !is_inclusive(status); other -= LOOK_BACK_WINDOW) {
        int window[LOOK_BACK_WINDOW];
        FOR_OWNED(k, LOOK_BACK_WINDOW) window[k] = atomic_load(args.statuses.at[max(other - k, 0) * DIGITS + digit]);
        FOR_OWNED(k, LOOK_BACK_WINDOW) {
            if (other < k || is_inclusive(status)) continue;
            status = window[k] != 0 ? window[k] : wait_for_status(other - k, digit);
            sum += count_in(status);
        }
    }
    return sum;
}

FN void find_output_offsets() {
    FOR_OWNED(k, DIGITS_PER_LANE) {
        int digit = own_digit(k), lower = args.totals.at[args.pass * DIGITS + digit], earlier = look_back(digit);
        atomic_store(args.statuses.at[tile * DIGITS + digit], inclusive_status(earlier + digit_counts[k]));
        output_offsets[digit] = lower + earlier - digit_starts[k];
    }
}

// The digit that each lane writes is kept in the top of `ranks`, for the values to follow.
FN void write_keys() {
    FOR_OWNED(k, KEYS_PER_LANE) {
        int place = k * LANES + lane(), digit = digit_of(sorted[place]);
        if (k * LANES < tile_size - lane()) args.sorted_keys.at[place + output_offsets[digit]] = sorted[place];
        ranks[k] |= digit << RANK_BITS;
    }
}

FN void write_values() {
    team_sync();
    FOR_OWNED(k, KEYS_PER_LANE) sorted[ranks[k] & RANK_MASK] = items[k];
    team_sync();
    FOR_OWNED(k, KEYS_PER_LANE) {
        int place = k * LANES + lane();
        if (k * LANES < tile_size - lane())
            args.sorted_values.at[place + output_offsets[ranks[k] >> RANK_BITS]] = sorted[place];
    }
}

FN void run() {
    int count = key_count();
    if (team() * TILE >= count) return;
    choose_digit(args.pass);
    take_tile(count);
    load(args.keys, tile, tile_size);
    rank_in_warps();
    team_sync();
    publish_aggregates();
    lay_out_tile();
    team_sync();
    sort_keys();
    if (args.has_values != 0) load(args.values, tile, tile_size);  // these loads overlap the look-back
    find_output_offsets();
    team_sync();
    write_keys();
    if (args.has_values != 0) write_values();
}
#endif
#endif
