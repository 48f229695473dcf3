// A run's folder, in the hands of the one process that may write it.
#pragma once

#include <atomic>

#include "engine/output/compression.h"

namespace trine::engine {

/// What to do if the folder holds a run.
enum class Opening { refuse, overwrite, resume };

struct RunTarget {
    std::filesystem::path folder;
    Opening opening = Opening::refuse;
    std::int64_t checkpoint_every = 0;  ///< steps; 0 takes none unasked
    Compression compression;
};

/// Throws InputError unless the folder is missing or empty, or holds a run that may be replaced or resumed.
void check_run_target(const RunTarget& target);

/// The steps between the records of the run that is to be resumed, if there is one. A default depends on the run's
/// length, and must not change with it.
std::optional<std::int64_t> interval_to_resume(const RunTarget& target, const RunFiles& kind);

class RunClaim {
public:
    /// Makes the folder, and writes the manifest. Of a run that it replaces, it removes only the files that Trine
    /// wrote. One that it resumes stays as it is until `reopen`; if that had other inputs or settings, InputError names
    /// them.
    RunClaim(RunTarget target, const RunFiles& kind, const Json& manifest);

    [[nodiscard]] const RunTarget& target() const { return target_; }
    [[nodiscard]] const std::filesystem::path& folder() const { return target_.folder; }
    [[nodiscard]] const Json& manifest() const { return manifest_; }

    [[nodiscard]] bool resumes() const { return !earlier_.is_null(); }
    /// Whether the run that it resumes has taken all the steps that are now asked for.
    [[nodiscard]] bool is_complete() const;
    /// Whether steps that are taken again give the same bits as before, so that their files can stay.
    [[nodiscard]] bool repeats() const;
    /// Throws InputError unless `manifest`, which `source` holds, asks for this run.
    void require_same(const Json& manifest, const std::filesystem::path& source) const;
    /// Throws InputError if the run that it resumes has passed the last step that is now asked for.
    void require_uncut(std::int64_t reached) const;

    /// Moves a file into `aside()`. If `replace` is given, it then writes what stays in the file's place.
    void set_aside(const std::filesystem::path& name, const std::function<void(const hdf5::Object&)>& replace = {});
    /// Empty until a file has been set aside.
    [[nodiscard]] const std::filesystem::path& aside() const { return aside_; }
    /// Marks a run that it resumes as unfinished, and gives it the new manifest.
    void reopen();
    /// False while a run that it resumes must stay as it is.
    [[nodiscard]] bool is_open() const { return !resumes() || reopened_; }

    /// Any thread may call these. An HDF5 file is stamped, and compressed if the run is.
    void save(const std::filesystem::path& name, const std::function<void(const hdf5::Object&)>& write);
    void save_text(const std::filesystem::path& name, std::string_view text);
    /// CSV, with its stamp beside it.
    void save_table(const std::filesystem::path& name, std::string_view text);
    /// `write` is given the path to fill.
    void save_foreign(const std::filesystem::path& name,
                      const std::function<void(const std::filesystem::path&)>& write);
    /// The summary marks the run as complete.
    void finish(const Json& summary);
    /// Of the files that it has saved.
    [[nodiscard]] std::uintmax_t bytes() const { return bytes_; }

private:
    RunTarget target_;
    const RunFiles& kind_;
    Json manifest_, earlier_;
    FolderLock lock_;
    std::filesystem::path aside_;
    bool reopened_ = false;
    std::atomic<std::uintmax_t> bytes_ = 0;
};

}  // namespace trine::engine
