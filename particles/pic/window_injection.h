// Continuous injection for a moving window: which columns of a species' plasma the box has reached. Lengths are in
// cells, and times in the kernels' units.
#pragma once

#include <algorithm>

#include "particles/pic/mesh.h"

namespace trine::particles {

/// Columns are numbered in the plasma as it lay at t = 0. A plasma with a uniform drift is taken to have drifted since
/// then, even where it has not yet been loaded.
class WindowInjection {
public:
    /// The box moves a whole cell at a time, and so lags light by up to this many cells. Fast plasma injected any
    /// nearer to the front wall would overtake the wall and be absorbed.
    static constexpr int front_gap = 2;

    WindowInjection(const Deck& deck, const Species& species)
        : columns_(deck.window_start ? std::max(1, deck.axes[0].cells - front_gap) : deck.axes[0].cells),
          speed_(deck.window_start ? species.common_speed().value_or(0) : 0) {}

    /// The column at the box's lower end, once the window has moved `window_cells`.
    [[nodiscard]] double plasma_offset(double window_cells, double time) const { return window_cells - speed_ * time; }
    [[nodiscard]] std::int64_t columns_reached(double plasma_offset) const {
        return columns_ + std::int64_t(std::floor(plasma_offset));
    }

private:
    int columns_;
    double speed_;
};

}  // namespace trine::particles
