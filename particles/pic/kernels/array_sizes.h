// The sizes of the arrays in kernels' arguments that a deck fills. Its readers refuse more.
#ifndef TRINE_PARTICLES_PIC_KERNELS_ARRAY_SIZES_H
#define TRINE_PARTICLES_PIC_KERNELS_ARRAY_SIZES_H

#include "compute/dialect/types.h"

BEGIN_KERNEL_TYPES
CONST int MAX_MODES = 32;
CONST int MAX_TRACKS = 64;
CONST int MAX_IONISATION_LEVELS = 32;
END_KERNEL_TYPES
#endif
