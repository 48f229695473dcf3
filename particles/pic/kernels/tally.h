// A sum of reals that does not depend on their order. Each term is cut into digits of 31 bits, which add as integers.
#ifndef TRINE_PARTICLES_PIC_KERNELS_TALLY_H
#define TRINE_PARTICLES_PIC_KERNELS_TALLY_H

#include "compute/dialect/wide.h"

BEGIN_KERNEL_TYPES
CONST int TALLY_WORDS = 8;
CONST int TALLY_FAULTS = 0;  // this word counts the terms that were too big, or not numbers
CONST int TALLY_UNITS = 3;   // and word i counts in TALLY_BASE^(TALLY_UNITS - i)
CONST float TALLY_BASE = 2147483648.0f;
END_KERNEL_TYPES

#endif
