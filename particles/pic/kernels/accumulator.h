// An exact accumulator (a fixed-point superaccumulator): a sum of reals that does not depend on their order. Each term
// is split into digits of 31 bits, and each digit is added to its own 64-bit word, so no carry is needed until the host
// decodes the sum.
#ifndef TRINE_PARTICLES_PIC_KERNELS_ACCUMULATOR_H
#define TRINE_PARTICLES_PIC_KERNELS_ACCUMULATOR_H

#include "compute/dialect/wide.h"

BEGIN_KERNEL_TYPES
CONST int ACCUMULATOR_WORDS = 8;
CONST int ACCUMULATOR_OVERFLOWS = 0;   // the word that counts terms that were too large, or NaN
CONST int ACCUMULATOR_UNITS_WORD = 3;  // word i > 0 has the place value BASE^(UNITS_WORD - i)
CONST float ACCUMULATOR_BASE = 2147483648.0f;
END_KERNEL_TYPES

#endif
