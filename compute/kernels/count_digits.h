// The radix sort's first kernel: reads the keys once, and finds every pass's histogram of digits and its exclusive
// prefix sum, which is where each digit's keys begin in that pass's output.
#ifndef TRINE_COMPUTE_KERNELS_COUNT_DIGITS_H
#define TRINE_COMPUTE_KERNELS_COUNT_DIGITS_H

#include "compute/kernels/digits.h"

#ifdef KERNEL_BODY
CONST int PASS_DIGITS = MAX_PASSES * DIGITS;
SHARED(int, histograms, PASS_DIGITS)

FN bool is_pass(int pass) { return args.first_bit + pass * args.digit_bits < args.end_bit; }

FN void count_tile(int tile, int size) {
    load(args.keys, tile, size);
    for (int pass = 0; is_pass(pass); ++pass) {
        choose_digit(pass);
        FOR_OWNED(k, KEYS_PER_LANE) team_add(histograms[pass * DIGITS + digit_of(items[k])], 1);
    }
}

// A prefix sum is linear, so each team adds the prefix sum of its own histogram to the totals.
FN void add_digit_offsets(int pass) {
    int own = 0, all = 0;
    FOR_OWNED(k, DIGITS_PER_LANE) own += histograms[pass * DIGITS + own_digit(k)];
    int lower = team_append(own, all);
    FOR_OWNED(k, DIGITS_PER_LANE) {
        atomic_add(args.totals.at[pass * DIGITS + own_digit(k)], lower);
        lower += histograms[pass * DIGITS + own_digit(k)];
    }
}

FN void run() {
    int count = key_count();
    if (team() * TILE >= count) return;
    FOR_LANES(i, 0, PASS_DIGITS) histograms[i] = 0;
    team_sync();
    for (int tile = team(); tile * TILE < count; tile += args.teams) {
        FOR_LANES(digit, 0, DIGITS) args.next_statuses.at[tile * DIGITS + digit] = 0;
        count_tile(tile, count - tile * TILE);
    }
    team_sync();
    for (int pass = 0; is_pass(pass); ++pass) add_digit_offsets(pass);
}
#endif
#endif
