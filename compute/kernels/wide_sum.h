// A scan's total, for the kernels that read it.
#ifndef TRINE_COMPUTE_KERNELS_WIDE_SUM_H
#define TRINE_COMPUTE_KERNELS_WIDE_SUM_H

#include "compute/dialect/types.h"

BEGIN_KERNEL_TYPES
struct WideSum {
    uint low, high;
};
DECLARE_PTR(WideSum, 4)
END_KERNEL_TYPES

#endif
