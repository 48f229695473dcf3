// Chooses how many steps to launch at once, from the time that earlier batches took.
#pragma once

#include <chrono>
#include <climits>

namespace trine {

class BatchSizer {
public:
    [[nodiscard]] int steps() const { return steps_; }

    /// Doubles the size after a full batch that was too quick, and halves it after one that was far too slow.
    void update(int launched, std::chrono::steady_clock::duration took) {
        if (took < target_time && launched == steps_ && launched <= INT_MAX / 2) steps_ *= 2;
        if (took > 4 * target_time) steps_ = (launched + 1) / 2;
    }

private:
    /// Long enough to hide the launch overhead, and far below the timeout of a display driver's watchdog.
    static constexpr std::chrono::milliseconds target_time{50};

    int steps_ = 1;
};

}  // namespace trine
