// The growth rate and frequency of a run, from its history.
#pragma once

#include <span>

#include "trine/tokamak.h"

namespace trine::tokamak {

/// How many samples, at the end of a history of that length, the fit uses.
std::size_t count_fitted(std::size_t samples);

/// With too few samples, the figures are NaN and the warning says so.
GyrokineticFit fit_history(std::span<const GyrokineticSample> history, int n);

}  // namespace trine::tokamak
