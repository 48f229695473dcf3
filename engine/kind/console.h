// How a command talks to its user. The program implements this with a terminal and signals.
#pragma once

#include <fmt/format.h>

#include <memory>

#include "compute/device.h"

namespace trine::engine {

/// It is shown until it is destroyed. This base class shows nothing.
class ProgressBar {
public:
    virtual ~ProgressBar() = default;
    /// Excludes work that an earlier process did from the estimate of the remaining time.
    virtual void start_from(std::size_t /*done*/) {}
    virtual void show(std::size_t /*done*/) {}
};

class Console {
public:
    virtual ~Console() = default;

    /// One line for a person to read, on standard error.
    virtual void write_message(std::string_view line) = 0;
    /// One line of the command's result, on standard output.
    virtual void write_result(std::string_view line) = 0;
    [[nodiscard]] virtual std::unique_ptr<ProgressBar> progress_bar(std::size_t /*total*/, std::string_view /*noun*/) {
        return std::make_unique<ProgressBar>();
    }

    /// From now on, an interruption sets `stop_requested` instead of ending the process.
    virtual void defer_interruptions() {}
    [[nodiscard]] virtual bool stop_requested() { return false; }
    /// Whether the user has asked for a checkpoint since the last call.
    virtual bool take_checkpoint_request() { return false; }

    template <class... Values>
    void say(fmt::format_string<Values...> message, Values&&... values) {
        write_message(fmt::format(message, std::forward<Values>(values)...));
    }
};

/// "1 world", "2 worlds".
std::string counted(std::size_t count, std::string_view noun);
/// Three digits and an SI prefix: "12.3 MB".
std::string rounded(double value, std::string_view unit);
/// "cuda (NVIDIA H100)". For the CPU it includes the number of threads.
std::string described(const DeviceInfo& device);

}  // namespace trine::engine
