// Follows a run for the person, or the scheduler, that started it.
#pragma once

#include "apps/cli/interruption.h"
#include "apps/cli/terminal.h"
#include "engine/run/run_loop.h"

namespace trine::cli {

/// From now on SIGUSR1 asks for a checkpoint, and no longer ends the process.
void listen_for_checkpoint_requests();

/// While it lasts, SIGINT, SIGTERM and SIGHUP ask the run to stop. Interruption::pass_on then ends the process.
class Supervisor final : public engine::Supervisor {
public:
    /// Does the work with a line that shows its progress. `subject` comes first in each message, as in "n = 20: ".
    template <class Work>
    auto follow(std::int64_t steps, std::string subject, const Work& work) {
        ProgressLine line(steps, subject + "step");
        line_ = &line;
        subject_ = std::move(subject);
        return work();
    }

    [[nodiscard]] bool is_stopping() const { return interruption_.came(); }

    engine::Wish hear(std::int64_t steps) override;
    void resumed(std::int64_t step, const std::filesystem::path& aside) override;
    void saved(const std::filesystem::path& checkpoint) override;

    /// Says if it ended before its last step, or had to skip checkpoints.
    void report(const engine::RunProgress& progress, std::int64_t last) const;

private:
    Interruption interruption_{SIGINT, SIGTERM, SIGHUP};
    ProgressLine* line_ = nullptr;
    std::string subject_;
};

void say_complete(const engine::RunTarget& target);

}  // namespace trine::cli
