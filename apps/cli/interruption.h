// Ctrl-C, as a request to stop soon.
#pragma once

#include <atomic>
#include <csignal>

namespace trine::cli {

/// While it lasts, the first SIGINT is only noted. A second ends the process.
class Interruption {
public:
    Interruption() {
        sigaction(SIGINT, nullptr, &before_);
        if (before_.sa_handler == SIG_IGN) return;  // as a shell has it for jobs in the background
        struct sigaction note {};
        note.sa_handler = [](int) { came_ = true; };
        note.sa_flags = SA_RESETHAND | SA_RESTART;
        sigaction(SIGINT, &note, nullptr);
    }
    Interruption(const Interruption&) = delete;
    Interruption& operator=(const Interruption&) = delete;
    ~Interruption() { sigaction(SIGINT, &before_, nullptr); }

    [[nodiscard]] bool came() const { return came_; }

    /// If it came, the process now dies of it, so that a script which called us stops too.
    void pass_on() const {
        if (came_) std::raise(SIGINT);
    }

private:
    static inline std::atomic<bool> came_ = false;
    struct sigaction before_ {};
};

}  // namespace trine::cli
