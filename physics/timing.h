// From seconds to steps.
#pragma once

#include <algorithm>
#include <climits>
#include <cmath>

namespace trine::physics {

/// The fewest steps that last `seconds`, allowing for rounding in a time that was typed or summed.
inline double steps_to_reach(double seconds, double timestep) {
    constexpr double rounding = 1e-3;  // of a step
    return std::ceil(seconds / timestep - rounding);
}

/// The first step that starts at or after a time.
inline int step_at(double seconds, double timestep) {
    return int(std::clamp<double>(steps_to_reach(seconds, timestep), 0, INT_MAX));
}

}  // namespace trine::physics
