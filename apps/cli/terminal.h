// Talking to a person, on standard error.
#pragma once

#include <fmt/format.h>

#include <chrono>
#include <string>

#include "compute/device.h"

namespace trine::cli {

/// Set on all ranks but the first, which speaks for them.
inline bool is_quiet = false;

/// A terminal that has gone away is no reason to stop working.
template <class... Values>
void say(fmt::format_string<Values...> message, Values&&... values) {
    if (!is_quiet) std::fputs((fmt::format(message, std::forward<Values>(values)...) + '\n').c_str(), stderr);
}

/// "1 world", "2 worlds".
std::string counted(std::size_t count, std::string_view noun);

/// Three digits and an SI prefix: "12.3 MB".
std::string rounded(double value, std::string_view unit);

/// "cuda (NVIDIA H100)". The CPU also has its number of threads.
std::string described(const DeviceInfo& device);

/// A line that shows the work done and the time left, if standard error is a terminal.
class ProgressLine {
public:
    ProgressLine(std::size_t total, std::string noun);
    ProgressLine(const ProgressLine&) = delete;
    ProgressLine& operator=(const ProgressLine&) = delete;
    ~ProgressLine();

    /// That much was done before, and says nothing of the speed.
    void start_from(std::size_t done) { first_ = done; }
    void show(std::size_t done);
    /// Makes way for a message.
    void clear() const;

private:
    using Clock = std::chrono::steady_clock;

    std::size_t total_, first_ = 0;
    std::string noun_;
    bool terminal_;
    Clock::time_point start_ = Clock::now(), shown_ = start_;
};

}  // namespace trine::cli
