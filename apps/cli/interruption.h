// Signals, as requests that can wait a moment.
#pragma once

#include <atomic>
#include <csignal>
#include <utility>
#include <vector>

namespace trine::cli {

/// While it lasts, these signals are only noted. A second SIGINT ends the process. Others may repeat, since a job's
/// scheduler and its launcher can each pass one on.
class Interruption {
public:
    explicit Interruption(std::initializer_list<int> signals = {SIGINT}) {
        for (const int signal : signals) {
            struct sigaction before {
            }, note{};
            sigaction(signal, nullptr, &before);
            if (before.sa_handler == SIG_IGN) continue;  // as a shell or nohup has it for jobs in the background
            note.sa_handler = [](int which) { came_ = which; };
            note.sa_flags = signal == SIGINT ? SA_RESETHAND | SA_RESTART : SA_RESTART;
            sigaction(signal, &note, nullptr);
            replaced_.emplace_back(signal, before);
        }
    }
    Interruption(const Interruption&) = delete;
    Interruption& operator=(const Interruption&) = delete;
    ~Interruption() {
        for (const auto& [signal, before] : replaced_) sigaction(signal, &before, nullptr);
    }

    [[nodiscard]] bool came() const { return came_ != 0; }

    /// If one came, the process now dies of it, so that a script which called us stops too.
    static void pass_on() {
        if (came_ == 0) return;
        std::signal(came_, SIG_DFL);
        std::raise(came_);
    }

private:
    static inline std::atomic<int> came_ = 0;
    std::vector<std::pair<int, struct sigaction>> replaced_;
};

}  // namespace trine::cli
