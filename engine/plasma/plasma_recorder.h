// Writes a plasma's snapshots and history on another thread, while the simulation continues.
#pragma once

#include "engine/output/output_folder.h"
#include "engine/plasma/history.h"
#include "engine/plasma/plasma_simulation.h"

namespace trine::engine {

/// It holds one snapshot in memory at a time. `record` and `finish` rethrow the error of an earlier write.
class PlasmaRecorder final : public Recorder {
public:
    PlasmaRecorder(PlasmaSimulation& simulation, OutputFolder& output)
        : simulation_(simulation), output_(output), deck_(simulation.deck()), columns_(history_columns(*deck_)) {}

    [[nodiscard]] SavedOutput saved_output(std::int64_t next_step) const override;
    void begin() override;
    void record() override;
    /// Starts writing the rows of the history that have not been saved.
    Pending flush() override;
    void finish(const std::optional<RunProgress>& progress) override;
    void report(const RunProgress& progress, Console& console) override;

private:
    using Clock = std::chrono::steady_clock;

    /// Of the current step, unless the folder has it. Waits for the earlier writes.
    void save_snapshot();
    void flush_history_if_due();
    void note_energy_error(const History& history);
    void write(const hdf5::Object& file, const History& history) const;

    PlasmaSimulation& simulation_;
    OutputFolder& output_;
    std::shared_ptr<const particles::Deck> deck_;
    std::vector<Column> columns_;
    std::int64_t snapshots_written_ = 0, last_snapshot_step_ = -1;
    double energy_error_ = 0;  // at the latest row, as a fraction of the energy that the box has had
    std::int64_t rows_ = 0;    // of the history that are written or queued; row i is step i
    Clock::time_point began_ = Clock::now(), history_saved_at_ = began_;
    WriteQueue writes_;  // declared last, so its threads are joined before the other members are destroyed
};

}  // namespace trine::engine
