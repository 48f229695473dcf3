// Writes a training run: its history as it goes, and its splats when it ends or is interrupted.
#pragma once

#include "engine/output/output_folder.h"
#include "engine/training/training_simulation.h"

namespace trine::engine {

class TrainingRecorder final : public Recorder {
public:
    TrainingRecorder(TrainingSimulation& simulation, OutputFolder& output) : simulation_(simulation), output_(output) {}

    [[nodiscard]] SavedOutput saved_output(std::int64_t next_step) const override;
    void record() override;
    void finish(const std::optional<RunProgress>& progress) override;
    void report(const RunProgress& progress, Console& console) override;

private:
    void save_history(const TrainingHistory& history);
    /// Returns the file's checksum.
    std::string save_splats(const Splats& splats);

    TrainingSimulation& simulation_;
    OutputFolder& output_;
    Json summary_;
};

}  // namespace trine::engine
