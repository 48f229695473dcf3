// Wall time on the host.
#pragma once

#include <chrono>

namespace trine {

/// Starts when it is constructed.
class Stopwatch {
public:
    [[nodiscard]] double seconds() const { return std::chrono::duration<double>(Clock::now() - began_).count(); }

private:
    using Clock = std::chrono::steady_clock;

    Clock::time_point began_ = Clock::now();
};

}  // namespace trine
