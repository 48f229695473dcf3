// How many steps to launch at once.
#pragma once

#include <chrono>
#include <climits>

namespace trine::engine {

class Pace {
public:
    [[nodiscard]] int steps() const { return steps_; }

    void learn(int launched, std::chrono::steady_clock::duration took) {
        if (took < launch_time && launched == steps_ && launched <= INT_MAX / 2) steps_ *= 2;
        if (took > 4 * launch_time) steps_ = (launched + 1) / 2;
    }

private:
    /// Enough to hide a launch's cost, and far below a display's watchdog.
    static constexpr std::chrono::milliseconds launch_time{50};

    int steps_ = 1;
};

}  // namespace trine::engine
