// The engine's Console: standard error, standard output and signals.
#pragma once

#include <optional>

#include "apps/cli/interruption.h"
#include "engine/kind/console.h"

namespace trine::cli {

/// From now on SIGUSR1 requests a checkpoint, and no longer ends the process.
void listen_for_checkpoint_requests();

class Terminal final : public engine::Console {
public:
    /// All MPI ranks but the first are quiet.
    explicit Terminal(bool quiet = false) : quiet_(quiet) {}

    void write_message(std::string_view line) override;
    void write_result(std::string_view line) override;
    /// One line with the work done and the time left, if standard error is a terminal.
    [[nodiscard]] std::unique_ptr<engine::ProgressBar> progress_bar(std::size_t total, std::string_view noun) override;

    /// Catches SIGINT, SIGTERM and SIGHUP until this object is destroyed. Interruption::reraise then ends the process.
    void defer_interruptions() override;
    [[nodiscard]] bool stop_requested() override { return interruption_ && interruption_->received(); }
    bool take_checkpoint_request() override;

private:
    bool quiet_;
    std::optional<Interruption> interruption_;
};

}  // namespace trine::cli
