// A species' kinetic energy, the sum of weight (gamma - 1), in the digits of an exact accumulator.
#ifndef TRINE_PARTICLES_PIC_KERNELS_KINETIC_ENERGY_H
#define TRINE_PARTICLES_PIC_KERNELS_KINETIC_ENERGY_H

#include "particles/pic/kernels/accumulator.h"
#include "particles/pic/kernels/gather.h"
#include "particles/pic/kernels/pushers.h"

int64 energy_digits[ENERGY_DIGITS];
int energy_overflows;

// u lags the fields by half a step, so half the electric impulse is added first.
FN void measure_energy(real q_dt_over_2m) {
    FOR_ROW(k, BATCH) {
        real3 u = momentum_of(k) + q_dt_over_2m * gathered_e(k);
        real energy = batch_weight[k] * kinetic_energy(u);
        bool in_range = energy < real(ACCUMULATOR_BASE);
        energy_overflows += in_range ? 0 : valid[k];
        energy = in_range && valid[k] != 0 ? energy : real(0);
        UNROLL for (int d = 0; d < ENERGY_DIGITS; ++d) {
            int digit = int(energy);
            energy_digits[d] += digit;
            energy = (energy - real(digit)) * real(ACCUMULATOR_BASE);
        }
    }
}

// From the lane to the tile's sums.
FN void reduce_energy() {
    UNROLL for (int d = 0; d < ENERGY_DIGITS; ++d) add_to_sum(ENERGY_SUMS + d, energy_digits[d]);
    if (energy_overflows != 0) add_to_sum(OVERFLOW_SUM, int64(energy_overflows));
}

// From the tile's sums to the species' accumulator.
FN void flush_energy() {
    FOR_LANES(d, 0, ENERGY_DIGITS + 1) {
        int64 sum = sum_at(ENERGY_SUMS + d);
        int word = d < ENERGY_DIGITS ? ACCUMULATOR_UNITS_WORD + d : ACCUMULATOR_OVERFLOWS;
        if (sum != 0) atomic_add_wide(args.accumulators.at[args.accumulator * ACCUMULATOR_WORDS + word], sum);
    }
}

#endif
