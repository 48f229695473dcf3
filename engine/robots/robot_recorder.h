// Records the frames of a RobotSimulation, and reports on its run.
#pragma once

#include "engine/robots/robot_simulation.h"
#include "engine/robots/run_folder.h"

namespace trine::engine {

class RobotRecorder final : public Recorder {
public:
    RobotRecorder(RobotSimulation& simulation, OutputFolder& output)
        : simulation_(simulation), output_(output), writer_(output, simulation.manifest_) {}

    [[nodiscard]] SavedOutput saved_output(std::int64_t next_step) const override;
    void begin() override;
    void record() override;
    Pending flush() override { return writer_.flush(); }
    void finish(const std::optional<RunProgress>& progress) override;
    /// Throws Error if every world diverged.
    void report(const RunProgress& progress, Console& console) override;

private:
    RobotSimulation& simulation_;
    OutputFolder& output_;
    RunWriter writer_;
    std::vector<kernel::WorldStatus> final_statuses_;  // [world]
};

}  // namespace trine::engine
