// Defers signals, so that a command can save its work before it ends.
#pragma once

#include <atomic>
#include <csignal>
#include <utility>
#include <vector>

namespace trine::cli {

/// From now on SIGINT, SIGTERM and SIGHUP remove the files that are being written, and then end the process as usual.
void clean_up_on_interruption();

/// While it exists, these signals are only recorded. A second SIGINT ends the process. The others may repeat, since a
/// job's scheduler and its launcher can each forward one.
class Interruption {
public:
    explicit Interruption(std::initializer_list<int> signals = {SIGINT}) {
        for (const int signal : signals) {
            struct sigaction before {
            }, note{};
            sigaction(signal, nullptr, &before);
            if (before.sa_handler == SIG_IGN) continue;  // a shell or nohup has disabled it, as for a background job
            note.sa_handler = [](int which) { received_ = which; };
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

    [[nodiscard]] bool received() const { return received_ != 0; }

    /// If a signal was received, the process now dies of it, so that a calling script stops too.
    static void reraise() {
        if (received_ == 0) return;
        std::signal(received_, SIG_DFL);
        std::raise(received_);
    }

private:
    static inline std::atomic<int> received_ = 0;
    std::vector<std::pair<int, struct sigaction>> replaced_;
};

}  // namespace trine::cli
