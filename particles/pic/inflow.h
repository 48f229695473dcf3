// Which of a species' plasma a moving window has reached. Lengths are in cells, and times in the kernels' units.
#pragma once

#include <algorithm>

#include "particles/pic/mesh.h"

namespace trine::particles {

/// Columns are counted in the plasma as it lay at the start. It has drifted since, ahead of the window too.
class Inflow {
public:
    Inflow(const Deck& deck, const Species& species)
        : columns_(deck.window_start ? std::max(1, deck.axes[0].cells - guard_cells) : deck.axes[0].cells),
          speed_(deck.window_start ? common_speed(species).value_or(0) : 0) {}

    /// Along x, if all of the species has the same.
    static std::optional<double> common_speed(const Species& species) {
        const auto x = species.drift[0].constant(), y = species.drift[1].constant(), z = species.drift[2].constant();
        if (x == 0.0) return 0;
        if (!x || !y || !z) return std::nullopt;
        return *x / std::hypot(1.0, std::hypot(*x, *y, *z));
    }

    /// How far the box's lower end is into that plasma.
    [[nodiscard]] double progress(double travel, double time) const { return travel - speed_ * time; }
    [[nodiscard]] std::int64_t columns_reached(double progress) const {
        return columns_ + std::int64_t(std::floor(progress));
    }

private:
    // The box moves in jumps, and lags light by up to this much. The front would absorb new plasma that lay nearer.
    static constexpr int guard_cells = 2;

    int columns_;
    double speed_;
};

}  // namespace trine::particles
