// The growth rate and frequency of a run, from its history.
#pragma once

#include <span>

#include "trine/tokamak.h"

namespace trine::tokamak {

/// How many of so many samples, at their end, a fit is made from.
std::size_t count_fitted(std::size_t samples);

/// With too few samples, the figures are NaN and the warning says so.
GyrokineticFit fit_history(std::span<const GyrokineticSample> history, int n);

}  // namespace trine::tokamak
