// What a kind of run steps, and what writes its output. The run loop and the viewer both drive these two classes.
#pragma once

#include "compute/archive.h"
#include "engine/kind/console.h"
#include "engine/output/kept_inputs.h"
#include "engine/output/write_queue.h"
#include "engine/playback/timeline.h"

namespace trine::engine {

class OutputFolder;

struct Schedule {
    std::optional<std::int64_t> last_step;  ///< only the viewer takes a simulation without one
    std::int64_t record_interval = 0;       ///< no batch of steps passes a multiple of this, unless it is 0
    std::string checkpoint_name = "step";   ///< has no underscore; differs between simulations in one folder
};

/// The times are totals over the whole run, including the processes that it was resumed from.
struct RunProgress {
    std::int64_t steps = 0;
    double seconds = 0, stepping_seconds = 0;  ///< with and without the recording
};

/// A file that an earlier process wrote, with the range of steps that it holds.
struct OutputFile {
    std::filesystem::path name;  ///< relative to the run's folder
    std::int64_t first_step, last_step;
    /// For a file of several steps: writes those before `end_step` into a new file.
    std::function<void(const hdf5::Object& file, std::int64_t end_step)> write_prefix;
    std::filesystem::path index;  ///< a file that refers to this one, and is removed with it; may be empty
};

struct SavedOutput {
    std::vector<OutputFile> files;  ///< each series of files in the order of its steps
    std::filesystem::path missing;  ///< the first file that should exist and does not; may be empty
};

/// Writes one simulation's output into a folder. Only the first rank has one.
class Recorder {
public:
    virtual ~Recorder() = default;

    /// When resuming, this is called first, and must change nothing. The steps before `next_step` should be on disk.
    [[nodiscard]] virtual SavedOutput saved_output(std::int64_t /*next_step*/) const { return {}; }
    /// The folder may now be written. Finds where a resumed run's output ends.
    virtual void begin() {}

    /// Called at the first step, and after each batch of steps. Records what is due, unless the folder has it.
    virtual void record() {}
    /// Called before each batch of steps.
    virtual void before_advance() {}
    /// Starts writing all that has been recorded. A checkpoint appears only once the result is ready.
    virtual Pending flush() { return {}; }

    /// Writes what is left, and the summary if the simulation has reached its end. The viewer passes no progress.
    virtual void finish(const std::optional<RunProgress>& progress) = 0;
    /// After `finish`: tells the user what `trine run` has done.
    virtual void report(const RunProgress& /*progress*/, Console& /*console*/) {}
};

class Simulation : public Timeline {
public:
    Simulation();
    Simulation(const Simulation&) = delete;
    Simulation& operator=(const Simulation&) = delete;
    ~Simulation() override;

    [[nodiscard]] virtual Queue& queue() = 0;
    [[nodiscard]] virtual Ranks& ranks() { return Ranks::alone(); }
    [[nodiscard]] virtual Schedule schedule() const = 0;

    /// Takes that many steps, which may still be running on `queue()` when it returns.
    virtual void advance(int count) = 0;
    /// Names all the state that a step changes. The one function both saves and restores a checkpoint.
    virtual void serialise(Archive& archive) = 0;
    /// On a worker rank: makes the collective call that the first rank announced with `command_workers`.
    virtual void handle_command(int /*command*/) {}
    void command_workers(int command);

    [[nodiscard]] virtual const RunFormat& format() const = 0;
    /// Has `inputs`, and `settings` with at least `steps`, `backend` and `device`.
    [[nodiscard]] virtual Json manifest() = 0;
    /// Called once for each folder that is written.
    [[nodiscard]] virtual KeptInputs take_kept_inputs() { return {}; }
    /// The recorder may outlive the simulation, so its destructor and its threads must not use the simulation.
    [[nodiscard]] virtual std::unique_ptr<Recorder> make_recorder(OutputFolder& output) = 0;

    // The viewer's Timeline, in terms of the functions above. A kind overrides `take_snapshot` and `restart`.
    [[nodiscard]] TimelineInfo info() const override;
    [[nodiscard]] std::shared_ptr<const Snapshot> take_snapshot() override;
    [[nodiscard]] std::vector<Queue*> queues() override { return {&queue()}; }
    void go_to(std::int64_t target) final;
    void reset() final;
    void start_recording(const std::filesystem::path& folder) override;
    void stop_recording() final;
    [[nodiscard]] bool is_recording() const final { return recording_ != nullptr; }

protected:
    /// Returns to step 0. Only the viewer needs this; the default throws Error.
    virtual void restart();

private:
    struct Recording;

    /// A failure ends the recording, so that no file follows a missing one.
    void with_recorder(const std::function<void(Recorder&)>& work);

    std::unique_ptr<Recording> recording_;
};

/// Shortens a batch of steps from `step` so that it passes no multiple of the interval. An interval of 0 is no limit.
inline std::int64_t clip_to_interval(std::int64_t count, std::int64_t step, std::int64_t interval) {
    return interval > 0 ? std::min(count, interval - step % interval) : count;
}

}  // namespace trine::engine
