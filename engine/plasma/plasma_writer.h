// Writes a plasma's run on another thread, while it goes on.
#pragma once

#include <future>

#include "engine/plasma/history.h"
#include "particles/simulation.h"

namespace trine::engine {

/// It writes one file at a time, and holds only that file's data. Each call throws Error if an earlier write failed.
class PlasmaWriter {
public:
    PlasmaWriter(std::filesystem::path folder, particles::Simulation& simulation, bool overwrite);

    /// Of the present step. Waits for the file before it.
    void save_snapshot();
    /// Saves the history if it has waited long enough, unless that would hold up the run.
    void poll();
    /// Saves the rest of the history, and waits for every file.
    void flush();
    /// The summary marks the run as complete.
    void finish(const Json& summary);

    [[nodiscard]] std::int64_t snapshots() const { return snapshots_; }
    /// Of the files that are whole.
    [[nodiscard]] std::uintmax_t bytes() const { return bytes_; }

private:
    using Clock = std::chrono::steady_clock;

    void wait();
    template <class Write>
    void start(const std::filesystem::path& name, Write write);
    void save_history();

    std::filesystem::path folder_;
    particles::Simulation& simulation_;
    std::vector<Column> columns_;
    RunClaim claim_;
    std::int64_t snapshots_ = 0, rows_ = 0;
    std::uintmax_t bytes_ = 0;
    Clock::time_point began_ = Clock::now(), saved_history_ = began_;
    std::future<std::uintmax_t> write_;  // last, so that it is waited for first
};

}  // namespace trine::engine
