// Sums for the history that do not depend on the order of their terms. A team adds up a few of them in shared memory,
// in the digits of accumulator.h, and then adds those to consecutive accumulators.
#ifndef TRINE_PARTICLES_PIC_KERNELS_TALLIES_H
#define TRINE_PARTICLES_PIC_KERNELS_TALLIES_H

#include "particles/pic/kernels/accumulator.h"

CONST int TALLY_DIGITS = 4, TALLY_WORDS = TALLY_DIGITS + 1;  // and one that counts overflows
CONST int MAX_TALLIES = 20, TEAM_SUMS = MAX_TALLIES * TALLY_WORDS;
#include "compute/dialect/team_sums.h"

FN void clear_tallies() {
    FOR_LANES(i, 0, TEAM_SUMS) clear_sum(i);
    team_sync();
}

FN void tally(int index, real term) {
    ASSERT(index < MAX_TALLIES);
    if (!(abs(term) < real(ACCUMULATOR_BASE))) {
        add_to_sum(index * TALLY_WORDS + TALLY_DIGITS, int64(1));
        return;
    }
    for (int d = 0; d < TALLY_DIGITS && term != 0; ++d) {
        int digit = int(term);
        if (digit != 0) add_to_sum(index * TALLY_WORDS + d, int64(digit));
        term = (term - real(digit)) * real(ACCUMULATOR_BASE);
    }
}

FN void flush_tallies(PTR(int64) accumulators) {
    team_sync();
    for (int i = lane(); i < TEAM_SUMS; i += LANES) {
        int d = i % TALLY_WORDS, word = d < TALLY_DIGITS ? ACCUMULATOR_UNITS_WORD + d : ACCUMULATOR_OVERFLOWS;
        if (sum_at(i) != int64(0))
            atomic_add_wide(accumulators.at[i / TALLY_WORDS * ACCUMULATOR_WORDS + word], sum_at(i));
    }
}

// Sets an accumulator that is zero, and that no other lane writes.
FN void set_accumulator(PTR(int64) accumulators, int index, real value) {
    int first = index * ACCUMULATOR_WORDS;
    accumulators.at[first + ACCUMULATOR_OVERFLOWS] = int64(!(abs(value) < real(ACCUMULATOR_BASE)));
    for (int d = 0; d < TALLY_DIGITS && abs(value) < real(ACCUMULATOR_BASE); ++d) {
        int digit = int(value);
        accumulators.at[first + ACCUMULATOR_UNITS_WORD + d] = int64(digit);
        value = (value - real(digit)) * real(ACCUMULATOR_BASE);
    }
}

#endif
