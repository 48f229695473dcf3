// The batch's change of momentum and position, and its energy.
#ifndef TRINE_PARTICLES_PIC_KERNELS_MOTION_H
#define TRINE_PARTICLES_PIC_KERNELS_MOTION_H

// The deposit's window allows a move of less than a cell. Without a deposit, the limit only keeps the cell an integer.
#ifdef FLOAT64
CONST real LONGEST_DEPOSITED_MOVE = real(1) - real(1) / real(1 << 25) / real(1 << 25);
#else
CONST real LONGEST_DEPOSITED_MOVE = real(1) - real(1) / real(1 << 21);
#endif
CONST real LONGEST_MOVE = real(1 << 20);

FN void push(real kick) {
    if (args.pusher == BORIS) {
        FOR_ROW(k, BATCH) set_momentum(k, boris(momentum_of(k), kick * felt_vector(k, 0), kick * felt_vector(k, 3)));
    } else if (args.pusher == VAY) {
        FOR_ROW(k, BATCH) set_momentum(k, vay(momentum_of(k), kick * felt_vector(k, 0), kick * felt_vector(k, 3)));
    } else {
        FOR_ROW(k, BATCH) {
            set_momentum(k, higuera_cary(momentum_of(k), kick * felt_vector(k, 0), kick * felt_vector(k, 3)));
        }
    }
}

FN void drift() {
    real limit = args.electrostatic != 0 ? LONGEST_MOVE : LONGEST_DEPOSITED_MOVE;
    real slowing[BATCH];
    FOR_ROW(k, BATCH) slowing[k] = inverse_gamma(momentum_of(k));
    UNROLL for (int a = 0; a < DIMENSIONS; ++a) {
        real courant = real(args.courant[a]);
        FOR_ROW(k, BATCH) {
            real move = courant * slowing[k] * momentum[a][k];
            move = move > -limit ? move : -limit;  // this way round, it also catches a NaN
            real reached = fraction[a][k] + (move < limit ? move : limit), cells = floor(reached);
            cell[a][k] += int(cells);
            fraction[a][k] = reached - cells;
        }
    }
}

// This comes before the deposit. So an absorbed particle carries its charge just to the wall, where its image cancels
// it.
FN void meet_walls(int a) {
    int low = -origin[a], high = args.grid.cells[a] - 1 - origin[a];
    FOR_OWNED(k, BATCH) {
        bool below = cell[a][k] < low;
        if (held[k] == 0 || (!below && cell[a][k] <= high)) continue;
        if ((args.reflecting >> (2 * a + int(!below)) & 1) != 0) {
            cell[a][k] = clamp(below ? 2 * low - 1 - cell[a][k] : 2 * high + 1 - cell[a][k], low, high);
            fraction[a][k] = 1 - fraction[a][k];
            momentum[a][k] = -momentum[a][k];
        } else {
            cell[a][k] = below ? low : high;
            fraction[a][k] = below ? real(0) : real(1);
            lost[k] = 1;
        }
    }
}

int64 energy_digits[ENERGY_DIGITS];
int faults;

// Half the electric kick brings gamma to the time of the fields. gamma - 1 = u^2 / (gamma + 1) loses no digits.
FN void measure_energy(real kick) {
    FOR_ROW(k, BATCH) {
        real3 u = momentum_of(k) + kick * felt_vector(k, 0);
        real energy = weight[k] * dot(u, u) / (gamma_of(u) + 1);
        bool sound = energy < real(TALLY_BASE);
        faults += sound ? 0 : held[k];
        energy = sound && held[k] != 0 ? energy : real(0);
        UNROLL for (int d = 0; d < ENERGY_DIGITS; ++d) {
            int digit = int(energy);
            energy_digits[d] += digit;
            energy = (energy - real(digit)) * real(TALLY_BASE);
        }
    }
}

FN void share_energy() {
    UNROLL for (int d = 0; d < ENERGY_DIGITS; ++d) add_to_sum(ENERGY_SUMS + d, energy_digits[d]);
    if (faults != 0) add_to_sum(FAULT_SUM, int64(faults));
}

FN void flush_energy() {
    FOR_LANES(d, 0, ENERGY_DIGITS + 1) {
        int64 sum = sum_at(ENERGY_SUMS + d);
        int word = d < ENERGY_DIGITS ? TALLY_UNITS + d : TALLY_FAULTS;
        if (sum != 0) atomic_add_wide(args.tallies.at[args.tally * TALLY_WORDS + word], sum);
    }
}

#endif
