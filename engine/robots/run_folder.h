// Writing and reading a run of robots.
#pragma once

#include <chrono>
#include <optional>

#include "engine/output/output_folder.h"
#include "engine/output/write_queue.h"
#include "engine/robots/frames.h"
#include "engine/robots/robot_files.h"
#include "engine/run/simulation.h"

namespace trine::engine {

/// Buffers frames, and writes them on another thread while the run continues. It holds two files' worth of frames, and
/// one more after a flush.
class RunWriter {
public:
    RunWriter(OutputFolder& output, Manifest manifest);

    /// The files of an earlier process, which should have reached the frame of step `last_due`.
    [[nodiscard]] SavedOutput saved_output(std::int64_t last_due) const;
    /// Makes new frames follow those that the folder has.
    void continue_run();
    /// Whether the run's frames have reached that step.
    [[nodiscard]] bool has(std::int64_t step) const { return step <= last_step_; }
    [[nodiscard]] std::size_t frame_count() const { return frames_submitted_ + buffered_.size(); }

    /// `fill` appends one frame.
    void add_frame(const std::function<void(Frames&)>& fill);
    /// Starts a write if frames have been buffered long enough. Rethrows the error of an earlier write.
    void poll();
    /// Starts writing the buffered frames, and does not block.
    Pending flush();
    /// Writes what is left, and then the summary, which marks the run as complete.
    void finish(const Json& summary);

private:
    void start_write();
    void write(const hdf5::Object& file, const Frames& frames) const;

    Manifest manifest_;
    OutputFolder& output_;
    Frames buffered_;
    std::shared_ptr<Frames> writing_ = std::make_shared<Frames>();
    std::size_t frames_submitted_ = 0;
    std::int64_t last_step_ = -1;
    std::chrono::steady_clock::time_point last_write_;
    WriteQueue writes_;  // declared last, so its threads are joined first
};

enum class Images { read, skipped };

/// The frames that a run had when this was constructed or refreshed. The run may be in progress, or have been killed.
class RunReader {
public:
    /// Throws InputError if the folder is not a run, or lacks one of its files.
    explicit RunReader(const std::filesystem::path& folder);

    /// Reads the files that have appeared since, and returns whether there were any.
    bool refresh();

    [[nodiscard]] const Manifest& manifest() const { return manifest_; }
    [[nodiscard]] const StoredRun& stored() const { return run_; }
    /// Only a complete run has one.
    [[nodiscard]] const std::optional<Json>& summary() const { return summary_; }
    [[nodiscard]] std::size_t frame_count() const { return frame_count_; }

    /// Visits all frames in order, one file's worth at a time.
    void read(const std::function<void(const Frames&)>& visit, Images images = Images::read) const;
    /// The first frame of the file that holds this one, and that file's frames.
    [[nodiscard]] std::pair<std::size_t, Frames> read_around(std::size_t frame, Images images = Images::skipped) const;

private:
    [[nodiscard]] Frames read_file(std::size_t first, Images images) const;

    StoredRun run_;
    Manifest manifest_;
    std::optional<Json> summary_;
    std::vector<std::size_t> first_frames_;  // of each file
    std::size_t frame_count_ = 0;
};

}  // namespace trine::engine
