// The folder that a run writes: locked against other processes, and either new, overwritten or resumed.
#pragma once

#include <atomic>
#include <functional>

#include "engine/output/compression.h"
#include "engine/output/json.h"
#include "engine/output/run_target.h"

namespace trine::engine {

/// Throws InputError unless the folder is missing or empty, or holds a run that may be overwritten or resumed.
void check_run_target(const RunTarget& target);

/// The `every` setting of the run that is being resumed, if any. Its default depends on the run's length, and must
/// not change when a run is made longer.
std::optional<std::int64_t> interval_to_resume(const RunTarget& target, const RunFormat& format);

class OutputFolder {
public:
    /// Creates and locks the folder, and writes the manifest. Overwriting removes only files that Trine wrote.
    /// A resumed run stays untouched until `reopen`. If its inputs or settings differ, InputError names them.
    OutputFolder(RunTarget target, const RunFormat& format, const Json& manifest);

    [[nodiscard]] const RunTarget& target() const { return target_; }
    [[nodiscard]] const std::filesystem::path& folder() const { return target_.folder; }
    [[nodiscard]] const Json& manifest() const { return manifest_; }

    [[nodiscard]] bool resumes() const { return !earlier_manifest_.is_null(); }
    /// Whether the resumed run has already taken all the requested steps.
    [[nodiscard]] bool is_complete() const;
    /// Whether steps that are taken again give the same bits as in the resumed run, so that their files can stay.
    [[nodiscard]] bool is_reproducible() const;
    /// Throws InputError unless `manifest`, which was read from `source`, describes this run.
    void require_same(const Json& manifest, const std::filesystem::path& source) const;
    /// Throws InputError if the resumed run, which has reached that step, is longer than the requested one.
    void require_not_shortened(std::int64_t reached) const;

    using WriteHdf5 = std::function<void(const hdf5::Object&)>;

    /// Moves a file into `aside_folder()`. If `replacement` is given, it writes a new file under the old name.
    void set_aside(const std::filesystem::path& name, const WriteHdf5& replacement = {});
    /// Empty until a file has been set aside.
    [[nodiscard]] const std::filesystem::path& aside_folder() const { return aside_folder_; }
    /// Marks a resumed run as incomplete, and replaces its manifest.
    void reopen();
    /// False for a resumed run before `reopen`.
    [[nodiscard]] bool is_writable() const { return !resumes() || reopened_; }

    // Any thread may call the four functions that save a file.

    /// An HDF5 file, with provenance attributes. It is compressed if the run is.
    void save(const std::filesystem::path& name, const WriteHdf5& write);
    void save_text(const std::filesystem::path& name, std::string_view text);
    /// A CSV file, with its provenance in a second file.
    void save_table(const std::filesystem::path& name, std::string_view text);
    /// A file of any format. `write` fills a temporary path, which is then renamed.
    void save_file(const std::filesystem::path& name, const std::function<void(const std::filesystem::path&)>& write);

    /// Writes the summary, which marks the run as complete.
    void finish(const Json& summary);

    /// The size of the files that were saved through this object.
    [[nodiscard]] std::uintmax_t bytes() const { return bytes_; }

private:
    RunTarget target_;
    const RunFormat& format_;
    Json manifest_, earlier_manifest_;
    FolderLock lock_;
    std::filesystem::path aside_folder_;
    bool reopened_ = false;
    std::atomic<std::uintmax_t> bytes_ = 0;
};

}  // namespace trine::engine
