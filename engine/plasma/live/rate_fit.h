// The rate at which a signal grows or dies away.
#pragma once

#include <optional>

#include "engine/plots/axis.h"

namespace trine::engine {

/// The signal is about exp(intercept + rate t) during `span`.
struct RateFit {
    double rate = 0, intercept = 0;
    plots::Range span;
};

/// Least squares on the logarithm: of the peaks, if it rings, and else of all points. Without a span, it takes the
/// middle of the rise, if that is exponential; or if there is none, the peaks for as long as they fall.
std::optional<RateFit> fit_rate(std::span<const double> times, std::span<const double> values,
                                std::optional<plots::Range> span = {});

}  // namespace trine::engine
