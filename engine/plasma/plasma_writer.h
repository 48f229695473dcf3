// Writes a plasma's run on another thread, while it goes on.
#pragma once

#include "engine/output/output_folder.h"
#include "engine/output/write_queue.h"
#include "engine/plasma/history.h"
#include "particles/pic/simulation.h"

namespace trine::engine {

/// It holds one snapshot at a time. Each call but `flush` throws Error if an earlier write failed.
class PlasmaWriter {
public:
    PlasmaWriter(const RunTarget& target, particles::Simulation& simulation);

    [[nodiscard]] RunClaim& claim() { return claim_; }
    /// Goes on from an earlier process's files. Those from that step on are set aside, unless they would be repeated.
    void take_up(std::int64_t first_step);

    /// Of the present step, unless the folder has it. Waits for the files before it.
    void save_snapshot();
    /// Saves the history if it has waited long enough, unless that would hold up the run.
    void poll();
    /// Starts to save the rest of the history.
    Pending flush();
    /// Saves everything, and waits.
    void drain();
    /// The same, and then the summary, which marks the run as complete.
    void finish(const Json& summary);

    [[nodiscard]] std::int64_t snapshots() const { return snapshots_; }
    /// Of the history, that it has taken.
    [[nodiscard]] std::int64_t rows() const { return rows_; }

private:
    using Clock = std::chrono::steady_clock;

    void set_aside(std::int64_t first_step);
    void write(const hdf5::Object& file, const History& history) const;

    particles::Simulation& simulation_;
    std::vector<Column> columns_;
    RunClaim claim_;
    std::int64_t snapshots_ = 0, rows_ = 0;
    Clock::time_point began_ = Clock::now(), saved_history_ = began_;
    WriteQueue writes_;  // last, so that it is waited for first
};

}  // namespace trine::engine
