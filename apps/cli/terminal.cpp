#include "apps/cli/terminal.h"

#include <unistd.h>

#include <cmath>

namespace trine::cli {
namespace {

constexpr std::chrono::milliseconds redraw_time(200);
constexpr const char* clear_line = "\r\033[K";

}  // namespace

std::string counted(std::size_t count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string rounded(double value, std::string_view unit) {
    constexpr std::string_view prefixes = "kMGT";
    std::string_view prefix;
    for (std::size_t i = 0; i < prefixes.size() && value >= 999.5; ++i) {
        value /= 1000;
        prefix = prefixes.substr(i, 1);
    }
    return fmt::format("{:.3g} {}{}{}", value, prefix, prefix.empty() || unit == "B" ? "" : " ", unit);
}

std::string described(const DeviceInfo& device) {
    const std::string threads = device.backend == Backend::cpu ? ", " + counted(device.threads, "thread") : "";
    return fmt::format("{} ({}{})", name_of(device.backend), device.name, threads);
}

ProgressLine::ProgressLine(std::size_t total, std::string noun)
    : total_(total), noun_(std::move(noun)), terminal_(isatty(STDERR_FILENO) != 0) {}

ProgressLine::~ProgressLine() { clear(); }

void ProgressLine::clear() const {
    if (shown_ != start_) std::fputs(clear_line, stderr);
}

void ProgressLine::show(std::size_t done) {
    if (!terminal_ || done <= first_ || Clock::now() - shown_ < redraw_time) return;
    shown_ = Clock::now();
    const double share = double(done) / double(total_);
    const double seconds_each = std::chrono::duration<double>(shown_ - start_).count() / double(done - first_);
    const long left = std::lround(seconds_each * (double(total_) - double(done)));
    const std::string line = fmt::format("{}{:3.0f}%  {} {} of {}, {}:{:02}:{:02} left", clear_line, 100 * share, noun_,
                                         done, total_, left / 3600, left / 60 % 60, left % 60);
    std::fputs(line.c_str(), stderr);
}

}  // namespace trine::cli
