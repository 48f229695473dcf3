#include "apps/cli/terminal.h"

#include <unistd.h>

#include <chrono>
#include <cmath>

#include "apps/cli/standard_output.h"

namespace trine::cli {
namespace {

std::atomic<bool> checkpoint_requested = false;
bool progress_is_visible = false;

void erase_progress() {
    if (std::exchange(progress_is_visible, false)) std::fputs("\r\033[K", stderr);
}

class ProgressLine final : public engine::ProgressBar {
public:
    ProgressLine(std::size_t total, std::string_view noun) : total_(total), noun_(noun) {}
    ProgressLine(const ProgressLine&) = delete;
    ProgressLine& operator=(const ProgressLine&) = delete;
    ~ProgressLine() override { erase_progress(); }

    void start_from(std::size_t done) override { first_ = done; }

    void show(std::size_t done) override {
        constexpr std::chrono::milliseconds redraw_interval(200);
        if (!is_terminal_ || done <= first_ || Clock::now() - shown_ < redraw_interval) return;
        shown_ = Clock::now();
        const double fraction = double(done) / double(total_);
        const double seconds_each = std::chrono::duration<double>(shown_ - start_).count() / double(done - first_);
        const long left = std::lround(seconds_each * (double(total_) - double(done)));
        const std::string line = fmt::format("\r\033[K{:3.0f}%  {} {} of {}, {}:{:02}:{:02} left", 100 * fraction,
                                             noun_, done, total_, left / 3600, left / 60 % 60, left % 60);
        std::fputs(line.c_str(), stderr);
        progress_is_visible = true;
    }

private:
    using Clock = std::chrono::steady_clock;

    std::size_t total_, first_ = 0;
    std::string noun_;
    bool is_terminal_ = isatty(STDERR_FILENO) != 0;
    Clock::time_point start_ = Clock::now(), shown_ = start_;
};

}  // namespace

void listen_for_checkpoint_requests() {
    struct sigaction action {};
    action.sa_handler = [](int) { checkpoint_requested = true; };
    action.sa_flags = SA_RESTART;
    sigaction(SIGUSR1, &action, nullptr);
}

// fputs does not throw, as fmt::print would, so a terminal that has gone away does not end the run.
void Terminal::write_message(std::string_view line) {
    if (quiet_) return;
    erase_progress();
    std::fputs(fmt::format("{}\n", line).c_str(), stderr);
}

void Terminal::write_result(std::string_view line) { print_result(fmt::format("{}\n", line)); }

std::unique_ptr<engine::ProgressBar> Terminal::progress_bar(std::size_t total, std::string_view noun) {
    return std::make_unique<ProgressLine>(total, noun);
}

void Terminal::defer_interruptions() {
    if (!interruption_) interruption_.emplace(std::initializer_list<int>{SIGINT, SIGTERM, SIGHUP});
}

bool Terminal::take_checkpoint_request() { return checkpoint_requested.exchange(false); }

}  // namespace trine::cli
