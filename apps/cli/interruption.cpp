#include "apps/cli/interruption.h"

#include <semaphore.h>

#include <thread>

#include "foundation/atomic_files.h"

namespace trine::cli {

// A signal handler may take no lock, so it only wakes a thread.
void clean_up_on_interruption() {
    static sem_t interrupted;
    static std::atomic<int> cause = 0;
    static bool is_installed = false;
    if (std::exchange(is_installed, true)) return;

    sem_init(&interrupted, 0, 0);
    std::thread([] {
        while (sem_wait(&interrupted) != 0) continue;
        abandon_unfinished_files();
        std::signal(cause, SIG_DFL);
        std::raise(cause);
    }).detach();
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
        const auto wake = [](int which) {
            cause = which;
            sem_post(&interrupted);
        };
        if (std::signal(signal, wake) == SIG_IGN) std::signal(signal, SIG_IGN);  // as under nohup
    }
}

}  // namespace trine::cli
