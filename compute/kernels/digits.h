// What the two kernels of the radix sort share: how keys split into digits, and the input into tiles.
#ifndef TRINE_COMPUTE_KERNELS_DIGITS_H
#define TRINE_COMPUTE_KERNELS_DIGITS_H

#include "compute/dialect/types.h"

BEGIN_KERNEL_TYPES
CONST int MAX_DIGIT_BITS = 8, DIGITS = 1 << MAX_DIGIT_BITS, MAX_PASSES = 32 / MAX_DIGIT_BITS;
CONST int GPU_KEYS_PER_LANE = 32, CPU_KEYS_PER_LANE = 16384;
CONST int SORT_SHARED_BYTES = 44 * 1024;  // a GPU that has less takes half as many keys in a lane

// SortArgs::totals is [pass, digit], where each digit's keys begin in the output, and then [pass], the tiles begun.
CONST int TILES_BEGUN = MAX_PASSES * DIGITS, SORT_TOTALS = TILES_BEGUN + MAX_PASSES;

struct SortArgs {
    CONST_PTR(int) count;
    CONST_PTR(uint) keys;
    CONST_PTR(uint) values;
    PTR(uint) sorted_keys;
    PTR(uint) sorted_values;
    PTR(int) totals;
    PTR(int) statuses;       // [tile, digit]: the status words of this pass's look-back
    PTR(int) next_statuses;  // the next pass's, which this launch clears
    int capacity, has_values;
    int first_bit, end_bit, digit_bits;
    int pass;
    int teams;      // of count_digits
    int max_polls;  // how often a tile polls another tile's status word
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
ARGUMENTS(SortArgs)

#ifdef __cplusplus
CONST int KEYS_PER_LANE = LANES > 1 ? GPU_KEYS_PER_LANE : CPU_KEYS_PER_LANE;
#else
CONST int KEYS_PER_LANE = SHARED_BYTES < SORT_SHARED_BYTES ? GPU_KEYS_PER_LANE / 2 : GPU_KEYS_PER_LANE;
#endif
CONST int TILE = LANES * KEYS_PER_LANE;
CONST int DIGITS_PER_LANE = DIGITS / LANES;
CONST uint PADDING = ~0u;  // has the highest digit, so it sorts after every real key

uint items[KEYS_PER_LANE];  // this lane's keys, or their values
int digit_shift, digit_mask;

FN int key_count() { return clamp(args.count.at[0], 0, args.capacity); }

FN void choose_digit(int pass) {
    digit_shift = args.first_bit + pass * args.digit_bits;
    digit_mask = (1 << min(args.digit_bits, args.end_bit - digit_shift)) - 1;
}

FN int digit_of(uint key) { return int(key >> digit_shift) & digit_mask; }

// Loads a tile in warp-striped order. A full tile skips the bounds test, which saves registers.
FN void load(CONST_PTR(uint) from, int tile_index, int size) {
    int own = lane() / WARP * WARP * KEYS_PER_LANE + lane() % WARP, first = tile_index * TILE + own;
    if (size >= TILE) {
        FOR_OWNED(k, KEYS_PER_LANE) items[k] = from.at[first + k * WARP];
    } else {
        FOR_OWNED(k, KEYS_PER_LANE) items[k] = k * WARP < size - own ? from.at[first + k * WARP] : PADDING;
    }
}

// In the stages where lanes work on digits rather than keys, each lane has consecutive digits.
FN int own_digit(int k) { return lane() * DIGITS_PER_LANE + k; }
#endif

#endif
