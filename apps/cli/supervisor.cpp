#include "apps/cli/supervisor.h"

namespace trine::cli {
namespace {

std::atomic<bool> wants_checkpoint = false;

}  // namespace

void listen_for_checkpoint_requests() {
    struct sigaction note {};
    note.sa_handler = [](int) { wants_checkpoint = true; };
    note.sa_flags = SA_RESTART;
    sigaction(SIGUSR1, &note, nullptr);
}

engine::Wish Supervisor::hear(std::int64_t steps) {
    if (is_stopping()) return engine::Wish::stop;
    line_->show(steps);
    return wants_checkpoint.exchange(false) ? engine::Wish::checkpoint : engine::Wish::go_on;
}

void Supervisor::resumed(std::int64_t step, const std::filesystem::path& aside) {
    line_->start_from(step);
    say("{}Resuming from step {}", subject_, step);
    if (aside.empty()) return;
    say("note: the steps after that may come out otherwise this time, so their files are now in {}", aside.string());
}

void Supervisor::saved(const std::filesystem::path& checkpoint) {
    line_->clear();
    say("Saved {}", checkpoint.string());
}

void Supervisor::report(const engine::RunProgress& progress, std::int64_t last) const {
    if (progress.checkpoints_skipped > 0) {
        say("note: {}skipped {} that came while the one before was being written", subject_,
            counted(progress.checkpoints_skipped, "checkpoint"));
    }
    if (progress.steps == last) return;
    say("{}Interrupted after step {} of {}; the same command with --resume goes on from there", subject_,
        progress.steps, last);
}

void say_complete(const engine::RunTarget& target) { say("{} is complete already", target.folder.string()); }

}  // namespace trine::cli
