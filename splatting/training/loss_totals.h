// What the loss's kernels add up for one photo, in fixed point.
#ifndef TRINE_SPLATTING_TRAINING_LOSS_TOTALS_H
#define TRINE_SPLATTING_TRAINING_LOSS_TOTALS_H

#include "splatting/training/footprint_sums.h"

BEGIN_KERNEL_TYPES
CONST float SSIM_WEIGHT = 0.2f;

// Over the channels of the pixels that count: their number, |x - y| and (x - y)^2. Over SSIM's windows: their number,
// and 1 - SSIM. Then the twelve of the exposure's gradient, by rows.
CONST int TOTAL_SAMPLES = 0, TOTAL_ABSOLUTE = 1, TOTAL_SQUARED = 2, TOTAL_WINDOWS = 3, TOTAL_DISSIMILARITY = 4,
          TOTAL_EXPOSURE = 5, LOSS_TOTALS = 17;
END_KERNEL_TYPES
#endif
