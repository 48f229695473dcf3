// Fits a signal's exponential growth or damping rate.
#pragma once

#include <optional>

#include "engine/plots/axis.h"

namespace trine::engine {

/// The signal is about exp(intercept + rate t) during `span`.
struct RateFit {
    double rate = 0, intercept = 0;
    plots::Range span;
};

/// Least squares on the logarithm: of the peaks if the signal oscillates, and otherwise of all points. Without a span,
/// it fits the middle of the rise if that is exponential; or, if there is no rise, the peaks for as long as they fall.
std::optional<RateFit> fit_rate(std::span<const double> times, std::span<const double> values,
                                std::optional<plots::Range> span = {});

}  // namespace trine::engine
