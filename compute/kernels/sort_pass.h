// One pass of the Onesweep radix sort (Adinets and Merrill, 2022). Each team moves a tile. A key with digit d goes to
//
//   (all keys with a lower digit) + (keys with d in earlier tiles) + (earlier keys with d in its own tile).
//
// count_digits has found the first term. The second comes from the reports of earlier tiles, which run at the same
// time. The tile is first sorted in shared memory, so that its writes are runs of neighbours.
#ifndef TRINE_COMPUTE_KERNELS_SORT_PASS_H
#define TRINE_COMPUTE_KERNELS_SORT_PASS_H

#include "compute/kernels/digits.h"

#ifdef KERNEL_BODY
// A report is one word, so it needs no fence. It is 0 at first, then 1 + the tile's own count, and at last the
// complement of the count in this and all earlier tiles.
FN int own_report(int count) { return count + 1; }
FN int final_report(int count) { return ~count; }
FN bool is_final(int report) { return report < 0; }
FN int count_in(int report) { return is_final(report) ? ~report : report - 1; }

CONST int WARP_DIGITS = WARPS * DIGITS;
CONST int GLANCE = 4;
CONST int PLACE_BITS = 16, PLACE_MASK = (1 << PLACE_BITS) - 1;

SHARED(int, ticket, 1)
SHARED(int, counts, WARP_DIGITS)  // of each warp's keys; later, where they begin in the sorted tile
SHARED(int, shifts, DIGITS)       // from a place in the sorted tile to one in the output
SHARED(uint, sorted, TILE > WARP_DIGITS ? TILE : WARP_DIGITS)
#define PEERS sorted  // until then: for each warp and digit, a bit for each lane that has it

int tile, tile_size;
int places[KEYS_PER_LANE];  // of this lane's items in the sorted tile
int digit_counts[DIGITS_PER_LANE], digit_places[DIGITS_PER_LANE];

FN int warp_digit_of(uint key) { return lane() / WARP * DIGITS + digit_of(key); }

// Tiles begin in order, whichever teams the device starts first.
FN void take_tile(int count) {
    if (lane() == 0) ticket[0] = atomic_add(args.totals.at[TILES_BEGUN + args.pass], 1);
    FOR_LANES(i, 0, WARP_DIGITS) {
        counts[i] = 0;
        PEERS[i] = 0u;
    }
    team_sync();
    tile = ticket[0];
    tile_size = min(TILE, count - tile * TILE);
}

// The lanes of this warp that have the same digit.
FN uint meet_peers(int warp_digit) {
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
        uint peers = meet_peers(warp_digit);
        places[k] = counts[warp_digit] + bitCount(peers & up_to_here);
        warp_sync();
        bool is_last = peers <= up_to_here;
        if (is_last) counts[warp_digit] = places[k];
        if (is_last && WARP > 1) PEERS[warp_digit] = 0u;
        warp_sync();
    }
}

FN void report_counts() {
    FOR_OWNED(k, DIGITS_PER_LANE) {
        digit_counts[k] = 0;
        for (int w = 0; w < WARPS; ++w) digit_counts[k] += counts[w * DIGITS + own_digit(k)];
        atomic_store(args.reports.at[tile * DIGITS + own_digit(k)], own_report(digit_counts[k]));
        args.next_reports.at[tile * DIGITS + own_digit(k)] = 0;
    }
}

// The sorted tile is in order of digit, and then of warp.
FN void lay_out_tile() {
    int own = 0, all = 0;
    FOR_OWNED(k, DIGITS_PER_LANE) own += digit_counts[k];
    int place = team_append(own, all);
    FOR_OWNED(k, DIGITS_PER_LANE) {
        digit_places[k] = place;
        for (int w = 0; w < WARPS; ++w) {
            int count = counts[w * DIGITS + own_digit(k)];
            counts[w * DIGITS + own_digit(k)] = place;
            place += count;
        }
    }
}

FN void sort_keys() {
    FOR_OWNED(k, KEYS_PER_LANE) {
        places[k] += counts[warp_digit_of(items[k])] - 1;
        sorted[places[k]] = items[k];
    }
}

// Vulkan does not promise that another team makes progress, so in the end we count its keys ourselves.
FN int report_of(int other, int digit) {
    NO_UNROLL for (int asked = 0; asked < args.patience; ++asked) {
        int report = atomic_load(args.reports.at[other * DIGITS + digit]);
        if (report != 0) return report;
    }
    int count = 0;
    NO_UNROLL for (int i = other * TILE; i < (other + 1) * TILE; ++i) count += int(digit_of(args.keys.at[i]) == digit);
    return own_report(count);
}

// Adds up earlier tiles' reports, back to one that is final. It asks for several at once, to wait less often.
FN int look_back(int digit) {
    int sum = 0, report = 0;
    for (int other = tile - 1; other >= 0 && !is_final(report); other -= GLANCE) {
        int glanced[GLANCE];
        FOR_OWNED(k, GLANCE) glanced[k] = atomic_load(args.reports.at[max(other - k, 0) * DIGITS + digit]);
        FOR_OWNED(k, GLANCE) {
            if (other < k || is_final(report)) continue;
            report = glanced[k] != 0 ? glanced[k] : report_of(other - k, digit);
            sum += count_in(report);
        }
    }
    return sum;
}

FN void place_tile() {
    FOR_OWNED(k, DIGITS_PER_LANE) {
        int digit = own_digit(k), lower = args.totals.at[args.pass * DIGITS + digit], earlier = look_back(digit);
        atomic_store(args.reports.at[tile * DIGITS + digit], final_report(earlier + digit_counts[k]));
        shifts[digit] = lower + earlier - digit_places[k];
    }
}

// The digit that each lane writes is kept in the top of `places`, for the values to follow.
FN void write_keys() {
    FOR_OWNED(k, KEYS_PER_LANE) {
        int place = k * LANES + lane(), digit = digit_of(sorted[place]);
        if (k * LANES < tile_size - lane()) args.sorted_keys.at[place + shifts[digit]] = sorted[place];
        places[k] |= digit << PLACE_BITS;
    }
}

FN void write_values() {
    team_sync();
    FOR_OWNED(k, KEYS_PER_LANE) sorted[places[k] & PLACE_MASK] = items[k];
    team_sync();
    FOR_OWNED(k, KEYS_PER_LANE) {
        int place = k * LANES + lane();
        if (k * LANES < tile_size - lane())
            args.sorted_values.at[place + shifts[places[k] >> PLACE_BITS]] = sorted[place];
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
    report_counts();
    lay_out_tile();
    team_sync();
    sort_keys();
    if (args.has_values != 0) load(args.values, tile, tile_size);  // they arrive during the look-back
    place_tile();
    team_sync();
    write_keys();
    if (args.has_values != 0) write_values();
}
#endif
#endif
